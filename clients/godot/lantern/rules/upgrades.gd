class_name Upgrades
extends RefCounted
## What the hero can choose: a lantern at dusk, and then an upgrade at each new rank.

const MOST_OF_EACH := 5
const LANTERNS: Array[String] = ["Storm lantern", "Ember lantern"]
## By name, what the player is told.
const DESCRIPTIONS := {
	"Storm lantern": "Strong sparks that leap between enemies. Keep your distance.",
	"Ember lantern": "Wide, hot flares, a firefly and a scorched cloak. Wade in.",
	"Bright spark": "Sparks do more damage.",
	"Quick spark": "Sparks come more often.",
	"Forked spark": "Sparks leap to one more enemy.",
	"Hot fire": "Flares and fireflies do more damage.",
	"Wide flare": "Flares reach farther.",
	"Firefly": "One more firefly circles you and burns what it touches.",
	"Thick cloak": "You take less damage.",
	"Light boots": "You run faster and dash more often.",
	"Dew catcher": "You gather dew from farther away.",
}


static func apply(upgrade: String, hero: Hero, weapons: Weapons, dew: Dew) -> void:
	match upgrade:
		"Storm lantern":
			weapons.spark_damage += 5.0
			weapons.spark_count += 1
		"Ember lantern":
			weapons.flare_damage += 10.0
			weapons.flare_radius += 35.0
			weapons.firefly_count += 1
			hero.frailty *= 0.8
		"Bright spark":
			weapons.spark_damage += 3.5
		"Quick spark":
			weapons.spark_interval_s *= 0.85
		"Forked spark":
			weapons.spark_count += 1
		"Hot fire":
			weapons.flare_damage += 4.5
		"Wide flare":
			weapons.flare_radius += 16.0
		"Firefly":
			weapons.firefly_count += 1
		"Thick cloak":
			hero.frailty *= 0.9
		"Light boots":
			hero.speed += 10.0
			hero.dash_interval_s *= 0.88
		"Dew catcher":
			dew.reach += 45.0
