// One attempt that is won, lost or scored, as a game holds it.

#pragma once

#include "EvenmatchCorePlan.h"

namespace Evenmatch
{
/** Of a Brief of sync.proto: its levels are held to [0, 1], and what is not a number is unset. */
inline FJson CheckedBrief(const FJson& Given)
{
	FJson Brief = FJson::Object({{"content", Given["content"].Text()}});
	for (const auto& [Key, Value] : Given.Fields())
	{
		if (Value.IsNumber())
		{
			Brief.Set(Key, Clip(Value.Number()));
		}
		else if (Value.HasFields() || !Value.Items().empty())
		{
			Brief.Set(Key, Value.IsObject() ? Value.Table() : Value);
		}
	}
	return Brief;
}

struct FEncounter
{
	FEncounter(const FJson& InDocument, const FPlan& Plan, std::shared_ptr<FLog> InLog)
		: Document(InDocument), Log(std::move(InLog))
		, Opponent(Plan.Nearest("opponent", OpponentLevel)), Ally(Plan.Nearest("ally", AllyLevel))
	{
	}

	double Knob(const FUtf8& Name, double Default) const
	{
		return Source == ESource::None ? Default : Log->Find(Document["knobs"], "knob", Name).Number(Default);
	}

	const FJson Document;
	const std::shared_ptr<FLog> Log;
	const FUtf8 Id = Document["id"].Text();
	const ESource Source = SourceOf(Document);
	const double OpponentLevel = Document["opponentLevel"].Number();
	const double AllyLevel = Document["allyLevel"].Number();
	/** The rungs. Each is null if the axis has none. */
	const FJson Opponent;
	const FJson Ally;
};

using FEncounterPtr = std::shared_ptr<const FEncounter>;
}
