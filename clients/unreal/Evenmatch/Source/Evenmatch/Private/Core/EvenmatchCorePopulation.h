// One species' agents: the service's while they last, and then the device's own.

#pragma once

#include "EvenmatchCoreJson.h"

#include <deque>
#include <map>

namespace Evenmatch
{
class FPopulation
{
public:
	static constexpr std::size_t MostPools = 16;
	static constexpr std::size_t LargestPool = 256;

	FPopulation(FUtf8 InName, const FJson& State)
		: Name(std::move(InName)), SpawnCount(std::floor(Clip(State["spawnCount"].Number(), 0, 1e9)))
		, ScoreCount(State["scoreCount"].Number()), ScoreTotal(State["scoreTotal"].Number()), Owed(State["owed"].Number())
		, Centre(State["centre"].Table()), Recent(State["recent"].Numbers())
	{
		KeepLast(Recent, RecentScores);
	}

	FJson Saved() const
	{
		return FJson::Object({{"centre", Centre}, {"recent", FJson::FItems(Recent.begin(), Recent.end())},
			{"spawnCount", SpawnCount}, {"scoreCount", ScoreCount}, {"scoreTotal", ScoreTotal}, {"owed", Owed}});
	}

	void Refill(const FJson& Given)
	{
		const FJson::FItems Genomes = Given["genomes"].Children();
		Pool.assign(Genomes.begin(), Genomes.size() > LargestPool ? Genomes.begin() + LargestPool : Genomes.end());
		WantedCount = 0;
		Centre = Given["centre"].Table().Or(Centre);
	}

	FJson Breed(const FJson& Species, double Share, FChance& Chance) const
	{
		const FJson::FItems& AllAuthored = Species["authored"].Items();
		const FJson Authored = AllAuthored.empty() ? FJson() : InTurn(AllAuthored, SpawnCount);
		FJson Genes = FJson::Object(), Choices = FJson::Object();
		std::map<double, double> Totals;
		for (const FJson& Trait : Species["traits"].Items())
		{
			const FUtf8& Key = Trait["name"].Text();
			const FJson::FItems Options = Trait["choices"].Texts();
			if (Options.empty())
			{
				const double Gene = Clip(CentreOf(Species, Key) + GeneSd * Chance.Normal(), 1e-3);
				Genes.Set(Key, Gene);
				Totals[Trait["tradeOff"].Number()] += Gene;
				continue;
			}
			const auto WeightOf = [&](auto& Each) { return Square(CentreOf(Species, Key + "=" + Each.Text())) + LeastOptionWeight; };
			const FJson& Option = Options[Chance.Pick(Mapped(Options, WeightOf))];
			Choices.Set(Key, Chance.Uniform() < Share ? Option : FJson(Authored["choices"][Key].Text()));
		}
		for (const FJson& Trait : Species["traits"].Items())
		{
			if (const FUtf8& Key = Trait["name"].Text(); Genes.Has(Key))
			{
				const double Group = Trait["tradeOff"].Number(), Bred = Genes[Key].Number() / (Group != 0 ? Totals[Group] : 1);
				const double Gene = Share * Bred + (1 - Share) * Authored["genes"][Key].Number();
				Genes.Set(Key, std::floor(Gene * 1e6 + 0.5) / 1e6);
			}
		}
		return FJson::Object({{"genes", Genes}, {"choices", Choices}});
	}

	void Learn(const FJson& Species, const FJson& Genome, const FJson& Stats)
	{
		const auto WorthOf = [&](const auto& Stat) { return Species["fitness"][Stat.first].Number() * Stat.second.Number(); };
		const double Fitness = Sum(Mapped(Stats.Fields(), WorthOf));
		if (!IsFinite(Fitness) || std::abs(Fitness) >= 1e300)
		{
			return;
		}
		ScoreCount += 1;
		ScoreTotal += Fitness;
		const double Ahead = Sum(Mapped(Recent, [&](double Other) -> double { return (Fitness > Other) - (Fitness < Other); }));
		const double Step = LargestStep * Ahead / (CountOf(Recent) + 1);
		Recent.push_back(Fitness);
		KeepLast(Recent, RecentScores);

		FJson Genes = Genome["genes"].Table();
		for (const FJson& Trait : Species["traits"].Items())
		{
			const FUtf8& Key = Trait["name"].Text();
			for (const FJson& Option : Trait["choices"].Texts())
			{
				Genes.Set(Key + "=" + Option.Text(), Option.Text() == Genome["choices"][Key].Text() ? 1.0 : 0.0);
			}
		}
		for (const auto& [Key, Gene] : Genes.Fields())
		{
			const double Old = CentreOf(Species, Key);
			Centre.Set(Key, Clip(Old + Step * (Gene.Number() - Old)));
		}
	}

	const FUtf8 Name;
	double SpawnCount;
	double ScoreCount;
	double ScoreTotal;
	double Owed;
	std::deque<FJson> Pool;
	double WantedCount = 0;

private:
	static constexpr double GeneSd = 0.15;
	static constexpr double LargestStep = 0.3;
	static constexpr std::size_t RecentScores = 10;
	static constexpr double LeastOptionWeight = 0.01;

	double CentreOf(const FJson& Species, const FUtf8& Key) const { return Centre[Key].Number(Species["centre"][Key].Number()); }

	FJson Centre;
	FNumbers Recent;
};
}
