// Reads fallback files and saved states of version 1, which have finished agents in place of rules.

#pragma once

#include "EvenmatchCoreJson.h"

namespace Evenmatch::Version1
{
constexpr double UsualLead = 0.13;

inline FJson Director(double Opponent, double Ally, const FJson& Knobs)
{
	return FJson::Object({{"defaultLevel", Opponent}, {"ally", true}, {"allyLevel", Ally}, {"knobs", Knobs}});
}

inline FJson Fallback(const FJson& Old)
{
	FJson Rules = FJson::Object({{"adapts", true}, {"species", Old["species"]}});
	if (Old.Has("opponent_level"))
	{
		Rules.Set("director", Director(Old["opponent_level"].Number(), Old["ally_level"].Number(), Old["knobs"]));
	}
	return FJson::Object({{"rules", Rules}, {"rungs", Old["rungs"]}});
}

inline FJson EachAsOneRow(const FJson& List)
{
	return Mapped(List.Children(), [](const FJson& Row) { return FJson::Object({{"name", Row["name"]}, {"rows", FJson::FItems{Row}}}); });
}

/** Its rules know one level only, so they do not adapt. */
inline FJson State(const FJson& Old, bool bHasFallback)
{
	FJson::FItems Events;
	for (const FJson& Ending : Old["endings"].Children())
	{
		Events.push_back(FJson::Object({{"ending", Ending}, {"number", CountOf(Events) + 1}}));
	}
	for (const FJson& Outcome : Old["outcomes"].Children())
	{
		const FJson Report = FJson::Object({{"species", Outcome["species"].Text()}, {"outcomes", FJson::FItems{Outcome}}});
		Events.push_back(FJson::Object({{"report", Report}, {"number", CountOf(Events) + 1}}));
	}
	FJson New = FJson::Object({{"player", Old["player"]}, {"playerKey", Old["player_key"]}, {"outbox", Events}});
	FJson Rules = FJson::Object({{"species", EachAsOneRow(Old["species"])}});
	const FJson& Levels = Old["levels"];
	if (Levels.HasFields())
	{
		const double Opponent = Levels["opponentLevel"].Number();
		Rules.Set("director", Director(Opponent, Levels["allyLevel"].Number(), EachAsOneRow(Levels["knobs"])));
		const FJson Skill = FJson::Object({{"mean", Opponent + UsualLead}});
		New.Set("standing", FJson::Object({{"skills", FJson::Object({{"1", Skill}})}}));
	}
	const bool bHasRules = Levels.HasFields() || !Rules["species"].Items().empty();
	return bHasRules && !bHasFallback ? New.Set("rules", Rules) : New;
}

/** Of a species or a knob. It is null unless they are of version 1. */
inline FJson NearestRow(const FJson& Rules, double Level)
{
	const FJson::FItems& Rows = Rules["rows"].Items();
	return Rows.empty() ? FJson() : Least(Rows, [Level](const FJson& Row) { return std::abs(Row["level"].Number() - Level); });
}

inline std::pair<FJson, FJson> Agent(const FJson& Row, double Turn)
{
	const FJson::FItems& Agents = Row["agents"].Items();
	const FJson Old = Agents.empty() ? FJson() : InTurn(Agents, Turn);
	return {FJson::Object({{"family", Old["family"]}, {"choices", ByName(Old["choices"], "choice")}}), ByName(Old["traits"], "value")};
}
}
