// The game as the device runs it: the open encounter, the agents in play, and what they teach.

#pragma once

#include "EvenmatchCoreAgent.h"
#include "EvenmatchCoreDirector.h"
#include "EvenmatchCoreEncounter.h"
#include "EvenmatchCoreOutbox.h"
#include "EvenmatchCoreWaves.h"

namespace Evenmatch
{
enum class EFate { Died, Survived, Unused };
enum class EResult { Won, Lost, Quit, Cancelled, Scored };

class FPlay
{
public:
	FPlay(const FHost& InHost, const FPlan& InPlan, const FJson& State)
		: Outbox(InHost, State), Director(InPlan, State), Host(InHost), Plan(InPlan), Suspended(State["suspended"])
	{
		for (const auto& [Name, Kept] : State["populations"].Fields())
		{
			Populations.emplace_back(Name, Kept);
		}
		auto Names = Mapped(Plan.Rules["species"].Children(), [](const FJson& Species) { return Species["name"].Text(); });
		Names.resize(Names.size() < FPopulation::MostPools ? Names.size() : FPopulation::MostPools);
		for (const FUtf8& Name : Host.Settings.Species.empty() ? Names : Host.Settings.Species)
		{
			PopulationOf(Name).WantedCount = 1;
		}
		Restore(State);
	}

	FJson Saved() const
	{
		const auto Kept = Mapped(Populations, [](const FPopulation& Each) { return std::pair(Each.Name, Each.Saved()); });
		return FJson::Object({{"populations", FJson::Object(Kept)}, {"suspended", Suspended}}) | Director.Saved() | InPlay() | Outbox.Saved();
	}

	FPopulation& PopulationOf(const FUtf8& Species)
	{
		const auto Found = FirstOf(Populations, [&](const FPopulation& Each) { return Each.Name == Species; });
		return Found == Populations.end() ? Populations.emplace_back(Species, FJson()) : *Found;
	}

	void Begin(const FJson& Brief, const FJson& Quoted)
	{
		const bool bIsQuoted = Quoted.HasFields();
		const FJson Levels = bIsQuoted ? Quoted : Director.Choose(Brief), Limits = bIsQuoted ? FJson() : Brief;
		const double Low = Limits["minOpponentLevel"].Number(), High = Limits["maxOpponentLevel"].Number(1);
		double Opponent = Levels["opponentLevel"].Number(), Ally = Levels["allyLevel"].Number();
		Opponent = Clip(Plan.Nearest("opponent", Opponent, Low, High)["level"].Number(Opponent));
		Ally = Clip(Plan.Nearest("ally", Ally)["level"].Number(Ally));
		const FJson Document = Levels | FJson::Object({
			{"id", Outbox.NewId()},
			{"brief", Brief},
			{"beganAtS", Host.Clock()},
			{"opponentLevel", Opponent},
			{"allyLevel", Ally},
			{"source", NameOf(!Plan.Director().HasFields() ? ESource::None : bIsQuoted ? ESource::Service : Plan.Source)},
			{"arm", Plan.Rules["arm"]},
			{"knobs", Director.Knobs(Brief["content"].Text(), Opponent, Ally)},
		});
		Encounter = std::make_shared<FEncounter>(Document, Plan, Host.Log);
	}

	/** Closes the encounter alone, with its score or margin. False if it is cancelled. */
	bool Count(EResult Result, const FJson& Measure = {}, bool bAssisted = false)
	{
		constexpr const char* Names[] = {"RESULT_WON", "RESULT_LOST", "RESULT_QUIT", "RESULT_CANCELLED", "RESULT_SCORED"};
		const FEncounterPtr Ended = std::exchange(Encounter, nullptr);
		if (Result > EResult::Scored || (Result == EResult::Scored && !Measure.IsNumber()))
		{
			Host.Log->Once("result", "a result must be a Result, and a score a number, so this one is cancelled.");
			return false;
		}
		if (Ended->Source != ESource::None && Result != EResult::Cancelled && Counts(Ended->Id))
		{
			FJson Played = bAssisted ? FJson::Object({{"assisted", true}}) : FJson();
			if (Measure.IsNumber())
			{
				Played.Set(Result == EResult::Scored ? "score" : "margin", Clip(Measure.Number()));
			}
			for (const char* const Key : {"id", "brief", "beganAtS", "opponentLevel", "allyLevel", "source"})
			{
				Played.Set(Key, Ended->Document[Key]);
			}
			Director.Learn(Played.Set("result", Names[static_cast<int>(Result)]));
			Outbox.Add("encounter", Played);
		}
		return Result != EResult::Cancelled;
	}

	void Abandon()
	{
		if (Encounter)
		{
			Clear(Count(Suspended.Has(Encounter->Id) ? EResult::Cancelled : EResult::Quit));
		}
	}

	FJson AgentLevels() const
	{
		if (Encounter && (Plan.Director().HasFields() || SetsOpponentLevel(Encounter->Document["brief"])))
		{
			return Encounter->Document;
		}
		return Plan.Director().HasFields() ? Director.Choose({}) : FJson();
	}

	FAgentPtr NextAgent(const FUtf8& Species, const FJson& Levels)
	{
		const FJson Rules = Named(Plan.Rules["species"], Species);
		if (!Rules.HasFields())
		{
			if (Plan.Rules.HasFields())
			{
				Host.Log->Find(ByName(Plan.Rules["species"], "name"), "species", Species);
			}
			return std::make_shared<FAgent>(FJson::Object({{"species", Species}}), Host.Log);
		}
		FPopulation& Population = PopulationOf(Species);
		const ESource Source = Population.Pool.empty() ? Plan.Source : ESource::Service;
		const FJson Level = Levels[Rules["follows"].Text() == "ally" ? "allyLevel" : "opponentLevel"];
		const FJson Row = Version1::NearestRow(Rules, Level.Number());
		const auto [Genome, Traits] = Row.HasFields() ? Version1::Agent(Row, Population.SpawnCount) : Express(Rules, Population, Level);
		Population.SpawnCount += 1;
		Population.WantedCount += 1;
		const FJson Document = FJson::Object({
			{"species", Species},
			{"genome", FJson::Object({{"id", Outbox.NewId()}}) | Genome},
			{"traits", Traits},
			{"source", NameOf(Source)},
			{"level", Level},
			{"serial", Population.SpawnCount},
		});
		Agents.push_back(std::make_shared<FAgent>(Document, Host.Log));
		KeepLast(Agents, MostInPlay);
		return Agents.back();
	}

	std::vector<FAgentPtr> NextWave(double Budget)
	{
		const double Step = Plan.Rules["priceStep"].Number();
		const double Steps = FJson(Budget / (Step != 0 ? Step : 1)).Number() + 1e-6;
		std::vector<Waves::FOffer> Offers;
		double Cheapest = Waves::FinestPrice;
		for (const FJson& Rules : Plan.Rules["species"].Items())
		{
			if (const double Price = Rules["price"].Number(); Price >= 1 && Price <= Steps)
			{
				Offers.push_back({&PopulationOf(Rules["name"].Text()), std::floor(Price), Max(Rules["maxShare"].Number(), 1e-6)});
				Cheapest = Min(Cheapest, std::floor(Price));
			}
		}
		if (Offers.empty() || Steps >= (Waves::LargestWave + 1) * Cheapest)
		{
			Host.Log->Once("budget",
				"a wave's budget must buy 1 to 256 of the cheapest species that has a cost, so this wave is empty.");
			return {};
		}
		const double Lean = Plan.Adapts() ? Director.EvolutionShare() : 0;
		const auto Spawn = [this, Levels = AgentLevels()](const FUtf8& Species) { return NextAgent(Species, Levels); };
		return Mapped(Waves::Spend(Offers, Cheapest, std::floor(Steps), Lean), Spawn);
	}

	void Report(const FAgentPtr Agent, EFate Fate)
	{
		const auto Found = FirstOf(Agents, [&](const FAgentPtr& Each) { return Each->Id == Agent->Id; });
		if (Found == Agents.end())
		{
			return;
		}
		Agents.erase(Found);
		if (Fate == EFate::Unused || !Agent->Genome.Has("genes") || !Counts(Agent->Id))
		{
			return;
		}
		const FJson Rules = Named(Plan.Rules["species"], Agent->Species);
		FPopulation& Population = PopulationOf(Agent->Species);
		for (const auto& Stat : Agent->Stats.Fields())
		{
			if (Host.Settings.Url.empty()) // Or the service's rules may be newer.
			{
				Host.Log->Find(Rules["fitness"], "stat", Stat.first, Agent->Species);
			}
		}
		if (BredShare(Rules) == 1)
		{
			Population.Learn(Rules, Agent->Genome, Agent->Stats);
		}
		FJson Event = FJson::Object({
			{"species", Agent->Species},
			{"genome", Agent->Genome},
			{"fate", Fate == EFate::Died ? "FATE_DIED" : "FATE_SURVIVED"},
			{"stats", Agent->Stats},
			{"age", Max(Population.SpawnCount - std::floor(Agent->Document["serial"].Number()), 0)},
			{"spawnCount", Population.SpawnCount},
		});
		if (Suspended.Has(Agent->Id))
		{
			Event.Set("isSaved", true);
		}
		Outbox.Add("agent", Agent->Document["level"].IsNumber() ? Event.Set("level", Agent->Document["level"]) : Event);
	}

	void Clear(bool bAreScored)
	{
		while (!Agents.empty())
		{
			Report(Agents.front(), bAreScored && Agents.front()->Stats.HasFields() ? EFate::Survived : EFate::Unused);
		}
	}

	FJson Suspend()
	{
		for (const FAgentPtr& Agent : Agents)
		{
			Suspended.Set(Agent->Id, Suspended[Agent->Id].IsTrue());
		}
		if (Encounter)
		{
			Suspended.Set(Encounter->Id, Suspended[Encounter->Id].IsTrue());
		}
		KeepLast(Suspended.EditFields(), MostSuspended);
		return InPlay();
	}

	void Restore(const FJson& State)
	{
		Encounter = State["encounter"].HasFields() ? std::make_shared<FEncounter>(State["encounter"], Plan, Host.Log) : nullptr;
		Agents = Mapped(State["agents"].Children(), [this](const FJson& Each) { return std::make_shared<FAgent>(Each, Host.Log); });
		KeepLast(Agents, MostInPlay);
	}

	FOutbox Outbox;
	FDirector Director;
	std::deque<FPopulation> Populations;
	FEncounterPtr Encounter;
	std::vector<FAgentPtr> Agents;

private:
	static constexpr std::size_t MostInPlay = 1024;
	static constexpr std::size_t MostSuspended = 2048;

	FJson InPlay() const
	{
		return FJson::Object({{"encounter", Encounter ? Encounter->Document : FJson()}, {"agents", Mapped(Agents, &FAgent::Saved)}});
	}

	bool Counts(const FUtf8& Id)
	{
		const auto Found = FirstOf(Suspended.EditFields(), [&](const auto& Each) { return Each.first == Id; });
		return Found == Suspended.Fields().end() || !std::exchange(Found->second, true).IsTrue();
	}

	double BredShare(const FJson& Species) const
	{
		return !Plan.Adapts() ? 0 : Species["follows"].Text() == "ally" ? 1 : Director.EvolutionShare();
	}

	/** The next genome, and its traits. */
	std::pair<FJson, FJson> Express(const FJson& Species, FPopulation& Population, const FJson& Level)
	{
		if (Population.Pool.empty())
		{
			Population.Pool.push_back(Population.Breed(Species, BredShare(Species), Chance));
		}
		const FJson Genome = Population.Pool.front();
		Population.Pool.pop_front();
		FJson Traits = FJson::Object();
		for (const FJson& Trait : Species["traits"].Items())
		{
			if (const FUtf8& Name = Trait["name"].Text(); Trait["choices"].Items().empty())
			{
				Traits.Set(Name, ValueOf(Trait, Genome["genes"][Name].Number(0.5), Level));
			}
		}
		return {Genome, Traits};
	}

	const FHost& Host;
	const FPlan& Plan;
	FChance Chance{Host.Settings.Seed};
	FJson Suspended;
};
}
