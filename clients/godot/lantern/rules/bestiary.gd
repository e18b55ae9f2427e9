class_name Bestiary
extends RefCounted
## The species, and each one's numbers before its traits multiply them.

enum Species { MOTH, HOUND, WISP, GOLEM }
enum Element { SPARK, FIRE }

const NAMES: Array[String] = ["moth", "hound", "wisp", "golem"]
const ELEMENTS: Array[String] = ["spark", "fire"]
const HEALTH: Array[float] = [6.0, 26.0, 18.0, 80.0]
const DAMAGE: Array[float] = [3.0, 8.0, 5.0, 18.0]
const SPEED: Array[float] = [115.0, 105.0, 80.0, 62.0]
const RADIUS: Array[float] = [9.0, 15.0, 12.0, 25.0]
const EXPERIENCE: Array[int] = [1, 4, 4, 8]
