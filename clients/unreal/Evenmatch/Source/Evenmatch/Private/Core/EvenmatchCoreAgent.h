// One enemy, as a game holds it.

#pragma once

#include "EvenmatchCorePlan.h"

namespace Evenmatch
{
struct FAgent
{
	FAgent(const FJson& InDocument, std::shared_ptr<FLog> InLog) : Document(InDocument), Log(std::move(InLog)) {}

	FJson Saved() const { return Document | FJson::Object({{"stats", Stats}}); }
	double Trait(const FUtf8& Name, double Default) const { return Find(Document["traits"], "trait", Name).Number(Default); }
	void AddStat(const FUtf8& Name, double Amount) { SetStat(Name, Stats[Name].Number() + Amount); }

	FUtf8 Choice(const FUtf8& Name, const FUtf8& Default) const
	{
		const FJson Found = Find(Genome["choices"], "choice", Name);
		return Found.IsText() ? Found.Text() : Default;
	}

	void SetStat(const FUtf8& Name, double Total)
	{
		if (!IsFinite(Total))
		{
			return Log->Once("stat " + Name, "stat " + Quote(Name) + " was given a value that is not finite, which is ignored.");
		}
		Stats.Set(Name, Total);
	}

	FJson Find(const FJson& Known, const char* Kind, const FUtf8& Name) const
	{
		return Source == ESource::None ? FJson() : Log->Find(Known, Kind, Name, Species);
	}

	const FJson Document;
	const std::shared_ptr<FLog> Log;
	const FJson Genome = Document["genome"];
	const FUtf8 Species = Document["species"].Text();
	const FUtf8 Id = Genome["id"].Text();
	const ESource Source = SourceOf(Document);
	FJson Stats = Document["stats"].Table();
};

using FAgentPtr = std::shared_ptr<FAgent>;
}
