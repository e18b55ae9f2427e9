## The enums that a game passes and is given.

## Where an agent or an encounter's levels came from.
enum Source {
	SERVICE,
	## The device, from what the service last said.
	SAVED,
	## The device, from the fallback file.
	FALLBACK,
	## There was nothing to go on, so the game's own defaults apply.
	NONE,
}

enum Fate {
	DIED = 2,
	## Left play alive, as when it beat the player. Scored like a death.
	SURVIVED,
	## Never put into play. Closed without a score.
	UNUSED,
}

enum Result {
	WON = 1,
	LOST,
	## The player gave up. A loss, unless the game file says otherwise.
	QUIT,
	## Never played, or cut short by the game. Counts as neither.
	CANCELLED,
	## A share of a win, which is given as the score.
	SCORED,
}

## As saves have them.
const SOURCE_NAMES: Array[String] = ["service", "saved", "fallback", "none"]


static func source_named(name: String) -> Source:
	return SOURCE_NAMES.find(name) as Source if name in SOURCE_NAMES else Source.NONE
