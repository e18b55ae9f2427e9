class_name Palette
extends RefCounted
## The game's colours.

const NIGHT := Color("05070d")
const PANEL := Color("0d121e")
const TRACK := Color("232c40")
const TEXT := Color("e9e6dc")
const MUTED := Color("97a1b8")
const LIGHT := Color("ffd978")
const DANGER := Color("ff4f7b")
const DEW := Color("86f0a4")
## By [enum Bestiary.Element]. An enemy has the colour of the element that it resists.
const ELEMENTS: Array[Color] = [Color("6cc4ff"), Color("ff8a4a")]
