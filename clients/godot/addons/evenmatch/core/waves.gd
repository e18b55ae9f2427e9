## Spends one budget on a mix of species.

const _Chance := preload("chance.gd")
const _Population := preload("population.gd")

const LARGEST := 256
const EVEN_PART := 1.0 / 3.0
const SHARPNESS := 12
const SCORE_DECAY := 0.7
const FINEST_PRICE := 25
const MOST_DEBT := 3

var _species: PackedStringArray
var _prices: Array[int] = []
var _max_shares: PackedFloat64Array
var _populations: Array[_Population] = []


func offer(species: String, price: int, max_share: float, population: _Population) -> void:
	_species.append(species)
	_prices.append(price)
	_max_shares.append(maxf(max_share, 1e-6))
	_populations.append(population)


func can_spend(budget: float) -> bool:
	return _prices and budget < (LARGEST + 1.0) * _prices.min()


## The species of each agent. [param lean] is 0 for even shares, and 1 to favour the best fully.
func spend(budget: int, lean: float) -> PackedStringArray:
	var slack: int = _prices.min() - 1 if _prices.min() >= FINEST_PRICE else 0
	var reachable := _reachable(budget, slack)
	var left := reachable.rfind(1)
	var shares := _shares(_weights(lean))
	var owed := PackedFloat64Array()
	for index in shares.size():
		var debt := clampf(_populations[index].owed, -MOST_DEBT * budget, MOST_DEBT * budget)
		owed.append(debt + shares[index] * left)
	var wave := PackedStringArray()
	while left > slack:
		var claims: Array[float] = []
		for index in owed.size():
			var fits := _prices[index] <= left and reachable[left - _prices[index]]
			claims.append((owed[index] - _prices[index] / 2.0) / shares[index] if fits else -INF)
		var chosen := claims.find(claims.max())
		owed[chosen] -= _prices[chosen]
		left -= _prices[chosen]
		wave.append(_species[chosen])
	for index in owed.size():
		_populations[index].owed = owed[index] - shares[index] * _Chance.sum(owed)
		_populations[index].score_count *= SCORE_DECAY
		_populations[index].score_total *= SCORE_DECAY
	return wave


## For each total, whether some mix spends it.
func _reachable(budget: int, slack: int) -> PackedByteArray:
	var reachable := PackedByteArray()
	for total in budget + 1:
		reachable.append(int(total <= slack))
	for price in _prices:
		for total in range(price, budget + 1):
			reachable[total] |= reachable[total - price]
	return reachable


func _weights(lean: float) -> PackedFloat64Array:
	var worths := {}
	for index in _populations.size():
		var population := _populations[index]
		if population.score_count > 1e-9:
			worths[index] = population.score_total / population.score_count / _prices[index]
	var known := worths.values() if worths else [0.0]
	var best: float = known.max()
	var average := _Chance.sum(known) / known.size()
	var scale: float = absf(best) if best else -known.min()
	var weights := PackedFloat64Array()
	for index in _populations.size():
		var gap := maxf(best - worths.get(index, average), 0.0) / (scale if scale else 1.0)
		weights.append(1.0 - lean + lean * pow(1.0 + gap, -SHARPNESS) + 1e-9)
	return weights


func _shares(weights: PackedFloat64Array) -> PackedFloat64Array:
	var caps := PackedFloat64Array()
	var shares := PackedFloat64Array()
	for index in weights.size():
		caps.append(_max_shares[index] / minf(_Chance.sum(_max_shares), 1.0))
		shares.append(minf(EVEN_PART / weights.size(), caps[index]))
	for _round in weights.size():
		var left := 1.0 - _Chance.sum(shares)
		var total := _Chance.sum(weights)
		for index in weights.size():
			if weights[index]:
				shares[index] = minf(shares[index] + left * weights[index] / total, caps[index])
				weights[index] *= float(shares[index] < caps[index])
	return shares
