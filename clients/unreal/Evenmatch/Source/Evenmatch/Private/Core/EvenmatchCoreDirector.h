// A small director for one player, which carries on from whatever the service last said.

#pragma once

#include "EvenmatchCorePlan.h"

namespace Evenmatch
{
constexpr double HalfTurn = 3.141592653589793;

inline bool SetsOpponentLevel(const FJson& Brief)
{
	return Brief.Has("opponentLevel") || Brief.Has("minOpponentLevel") || Brief.Has("maxOpponentLevel");
}

/** What is known of such an encounter, at any level. */
struct FOutlook
{
	static constexpr double UsualSlope = 8.2;
	static constexpr double NewcomerVariance = 0.02;
	static constexpr double LargestVariance = 0.09;
	static constexpr double UsualEncounters = 20;

	FOutlook(const FPlan& Plan, const FJson& InStanding, const FJson& InContent, const FJson& InBrief)
		: Rules(Plan.Director()), Model(Plan.Model), Standing(InStanding), Content(InContent), Brief(InBrief)
	{
		for (const auto& [Key, Value] : Brief["conditions"].Fields())
		{
			if (const FJson Condition = Named(Rules["conditions"], Key); Condition.HasFields())
			{
				const double Share = ShareOf(Condition["range"], Value.Number()), Usual = Usuals[Key].Number(Share);
				Effect += Model["effects"][Key].Number() * (Share - Usual);
				Compensated += Condition["compensate"].Number() * Model["effects"][Key].Number() * (Share - Usual);
				Usuals.Set(Key, Usual + (Share - Usual) / UsualEncounters);
			}
		}
	}

	double Bound(double Level) const { return Clip(Level, Rules["minOpponentLevel"].Number(), Rules["maxOpponentLevel"].Number(1)); }
	double Threat(double Level) const { return Between(Model["threats"], Level); }
	double Support(double Ally) const { return Model["allyWeight"].Number() * (Ally - 0.5); }
	double Attenuation(double Spread) const { return 1 / std::sqrt(1 + HalfTurn / 8 * (Square(Slope) * Variance + Spread)); }

	double Chance(double Level, double Ally) const
	{
		const double LogOdds = Slope * (Skill + Effect + Support(Ally) - Threat(Level)) - Difficulty;
		return 0.5 + 0.5 * std::tanh(0.5 * Attenuation(Doubt) * LogOdds);
	}

	double WantedThreat(double Ally) const
	{
		const bool bIsEqualised = Name.empty() || Rules["equalises"].IsTrue() || Content.Has("targetWinRate");
		const double K = Attenuation(bIsEqualised ? Doubt : std::abs(Model["mixVariance"].Number()));
		const double Lead = std::log(Target / (1 - Target)) / K + (bIsEqualised ? Difficulty : Model["mixMean"].Number());
		const double HelpAfter = Content["helpAfter"].Number(Rules["helpAfter"].Number());
		const double Steps = HelpAfter != 0 ? Max(Content["lossesInARow"].Number() + 1 - HelpAfter, 0) : 0;
		const double MakeUp = Rules["makeUpLogits"].Number() * Standing["surplus"].Number();
		return Skill + Compensated - (Lead - Steps * std::log(1 - Target) - MakeUp) / Slope + Support(Ally);
	}

	const FJson Rules, Model, Standing, Content, Brief;
	const FUtf8 Name = Brief["content"].Text();
	const double Slope = Max(Model["slope"].Number(UsualSlope), 1);
	const double Low = Bound(Brief["minOpponentLevel"].Number());
	const double High = Bound(Brief["maxOpponentLevel"].Number(1));
	const FNumbers Targets = Rules["targets"].Numbers();
	const double Paced = Targets.empty() ? 0.7 : InTurn(Targets, Standing["encounterCount"].Number());
	const double Target = Clip(Brief["targetWinRate"].Number(Content["targetWinRate"].Number(Paced)), 0.01, 0.99);
	const FUtf8 Size = NumberText(1 + CountOf(Brief["teammates"].Texts()));
	const double Alone = Standing["skills"]["1"]["mean"].Number(Rules["defaultLevel"].Number() + Version1::UsualLead);
	const double Skill = Clip(Standing["skills"][Size]["mean"].Number(Alone), -2, 3);
	const double Variance = Clip(Standing["skills"][Size]["variance"].Number(NewcomerVariance), 0, LargestVariance);
	const double Difficulty = Name.empty() ? 0 : Content["difficulty"]["mean"].Number(Model["mixMean"].Number());
	const double Doubt = Name.empty() ? 0 : Max(Content["difficulty"]["variance"].Number(Model["contentVariance"].Number(1.5)), 0);
	FJson Usuals = Standing["usuals"].Table();
	double Effect = 0;
	double Compensated = 0;
};

class FDirector
{
public:
	FDirector(const FPlan& InPlan, const FJson& State)
		: Plan(InPlan), Standing(State["standing"].Or(Plan.Fallback["standing"])), Contents(State["contents"]), Memory(State["memory"])
	{
	}

	FJson Saved() const { return FJson::Object({{"standing", Standing}, {"contents", Contents}, {"memory", Memory}}); }
	double EvolutionShare() const { return Clip(Standing["evolutionShare"].Number(1)); }

	void Follow(const FJson& Answer, const FUtf8& Name, bool bIsCurrent)
	{
		if (const FJson& Given = Answer["standing"]; bIsCurrent && Given.HasFields())
		{
			Standing = Given | FJson::Object({{"skills", Standing["skills"] | Given["skills"]}});
		}
		if (Answer["content"].HasFields() && (bIsCurrent || !Contents.Has(Name)))
		{
			Keep(Name, Answer["content"]);
		}
	}

	FJson Choose(const FJson& Brief) const
	{
		const FJson& Rules = Plan.Director();
		const FOutlook View(Plan, Standing, Content(Brief["content"].Text()), Brief);
		const double Ally = AllyLevel(Brief), Wanted = View.WantedThreat(Ally);
		double Level = ShareOf(Plan.Model["threats"], Wanted);
		const double Last = Memory["opponentLevel"].Number(Level), Step = Rules["maxStep"].Number(1);
		Level = Rules.HasFields() && Plan.Adapts() ? Clip(Level, Last - Step, Last + Step) : Rules["defaultLevel"].Number(0.5);
		Level = Rules["opponentLevel"].Number(Clip(Level, View.Low, View.High));
		Level = Standing["pinnedOpponentLevel"].Number(Brief["opponentLevel"].Number(Level));
		return FJson::Object({
			{"opponentLevel", Level},
			{"allyLevel", Ally},
			{"winChance", Rules.HasFields() ? View.Chance(Level, Ally) : 0},
			{"saturated", Rules.HasFields() && (Wanted < View.Threat(View.Low) || Wanted > View.Threat(View.High))},
		});
	}

	FJson Knobs(const FUtf8& Name, double Opponent, double Ally) const
	{
		FJson Values = FJson::Object();
		const FJson Integers = ByName(Plan.Director()["knobs"], "integer");
		for (const FJson& Owner : {Plan.Director(), Content(Name)})
		{
			for (const FJson& Given : Owner["knobs"].Children())
			{
				const FJson Knob = FJson::Object({{"integer", Integers[Given["name"].Text()]}}) | Given;
				const double Level = Knob["follows"].Text() == "ally" ? Ally : Opponent;
				Values.Set(Knob["name"].Text(), Version1::NearestRow(Knob, Level)["value"].Number(ValueOf(Knob, Level)));
			}
		}
		return Values;
	}

	void Learn(const FJson& Played)
	{
		const std::optional<double> Counted = ScoreOf(Played);
		if (!Counted)
		{
			return;
		}
		const FJson& Brief = Played["brief"];
		const double Score = *Counted, Level = Played["opponentLevel"].Number(), Ally = Played["allyLevel"].Number();
		const FOutlook View(Plan, Standing, Content(Brief["content"].Text()), Brief);
		const double Chance = View.Chance(Level, Ally), K = View.Attenuation(View.Doubt);
		const double Worth = WorthOf(Score, Chance, 1 - K * K);
		const double Residual = Worth * (Score - Chance), Information = Worth * Chance * (1 - Chance);
		if (Score > View.Target || Level <= View.Low)
		{
			Standing.Set("evolutionShare", Clip(EvolutionShare() + EvolutionStep * (Score - View.Target)));
		}
		if (View.Rules["makeUpLogits"].Number() != 0)
		{
			Standing.Set("surplus", Clip(Standing["surplus"].Number() + Score - View.Target, -LargestSurplus, LargestSurplus));
		}
		if (const double Gain = K * View.Doubt; !View.Name.empty())
		{
			const FJson Learned = Belief(View.Difficulty - Gain * Residual, View.Doubt - Square(Gain) * Information);
			const double Losses = Score != 0 ? 0 : View.Content["lossesInARow"].Number() + 1;
			Keep(View.Name, Content(View.Name).Set("difficulty", Learned).Set("lossesInARow", Losses));
		}

		const double Count = Standing["encounterCount"].Number(), Gain = K * View.Slope * View.Variance;
		const double Practice = std::exp(-Count / PracticeEncounters) / PracticeEncounters;
		const double Mean = View.Skill + Gain * Residual + Practice * Plan.Model["practiceGain"].Number();
		const double Variance = View.Variance - Square(Gain) * Information + Plan.Model["driftVariance"].Number(2e-4);
		const double Surprise = SurpriseDecay * Memory["surprise"].Number() + Score - Chance;
		const double Jump = Square(JumpSd * Max(std::abs(Surprise) - UsualSurprise, 0));
		const FJson Learned = Belief(Mean + View.Effect / FOutlook::UsualEncounters, Variance + Jump);
		Standing.Set("skills", Standing["skills"] | FJson::Object({{View.Size, Learned}})).Set("usuals", View.Usuals);
		Standing.Set("encounterCount", Count + 1);
		Memory.Set("surprise", Surprise);
		Memory.Set("opponentLevel", SetsOpponentLevel(Brief) ? Memory["opponentLevel"] : FJson(Level));
		Memory.Set("allyLevel", Brief.Has("allyLevel") ? Memory["allyLevel"] : FJson(Ally));
	}

private:
	static constexpr std::size_t MostContents = 128;
	static constexpr double PracticeEncounters = 30;
	static constexpr double SurpriseDecay = 0.85;
	static constexpr double UsualSurprise = 1.4;
	static constexpr double JumpSd = 0.04;
	static constexpr double DispersionDecay = 0.93;
	static constexpr double EvolutionStep = 0.2;
	static constexpr double LargestSurplus = 1.5;

	static FJson Belief(double Mean, double Variance) { return FJson::Object({{"mean", Mean}, {"variance", Variance}}); }

	double AllyLevel(const FJson& Brief) const
	{
		const FJson& Rules = Plan.Director();
		double Level = Rules["defaultLevel"].Number();
		Level = Plan.Adapts() ? Memory["allyLevel"].Number(Level) : Level;
		Level = Brief["allyLevel"].Number(Rules["allyLevel"].Number(Level));
		return Rules["ally"].IsTrue() ? Standing["pinnedAllyLevel"].Number(Level) : 0;
	}

	FJson Content(const FUtf8& Name) const
	{
		const FJson &Kept = Contents[Name], &Shipped = Plan.Fallback["contents"][Name];
		const auto IsLearned = [](const auto& Field) { return Field.first == "difficulty" || Field.first == "lossesInARow"; };
		return Plan.Source == ESource::Saved ? Kept.Or(Shipped) : Shipped | FJson::Object(Filtered(Kept.Fields(), IsLearned));
	}

	void Keep(const FUtf8& Name, const FJson& Learned)
	{
		FJson::FFields& Kept = Contents.EditFields();
		Kept = Filtered(Kept, [&](const auto& Field) { return Field.first != Name; });
		Kept.emplace_back(Name, Learned);
		KeepLast(Kept, MostContents);
	}

	double WorthOf(double Score, double Chance, double Doubt)
	{
		const double Error = std::abs(Memory["error"].Number()), Partiality = std::abs(Memory["partiality"].Number());
		const double Noise = (Error + 0.1) / (Error + 0.1 + Partiality);
		Memory.Set("error", DispersionDecay * Error + Square(Score - Chance));
		Memory.Set("partiality", DispersionDecay * Partiality + Score * (1 - Score));
		return 1 / (Noise + (1 - Noise) * Doubt * Chance * (1 - Chance) * 8 / HalfTurn);
	}

	std::optional<double> ScoreOf(const FJson& Played) const
	{
		const FUtf8& Result = Played["result"].Text();
		const bool bIsQuit = Result == "RESULT_QUIT";
		const double Score = Played["score"].Number(Result == "RESULT_WON");
		if (!bIsQuit && (Result == "RESULT_LOST" || !Played["assisted"].IsTrue()))
		{
			return Score;
		}
		const FUtf8& Rule = Plan.Director()[bIsQuit ? "quits" : "assistedWins"].Text();
		return Rule == "ignore" ? std::nullopt : std::optional<double>(Rule == "win" ? Score : 0);
	}

	const FPlan& Plan;
	FJson Standing;
	FJson Contents;
	FJson Memory;
};
}
