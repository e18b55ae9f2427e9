// A small director for one player, which carries on from whatever the service last said.

#pragma once

#include "EvenmatchCorePlan.h"

namespace Evenmatch
{
inline bool SetsOpponentLevel(const FJson& Brief)
{
	return Brief.Has("opponentLevel") || Brief.Has("minOpponentLevel") || Brief.Has("maxOpponentLevel");
}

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
		const double Ally = AllyLevel(Brief), Wanted = ThreatFor(Brief) + Support(Ally);
		double Level = ShareOf(Plan.Model["threats"], Wanted);
		const double Last = Memory["opponentLevel"].Number(Level), Step = Rules["maxStep"].Number(1);
		Level = Rules.HasFields() && Plan.Adapts() ? Clip(Level, Last - Step, Last + Step) : Rules["defaultLevel"].Number(0.5);
		const auto [Low, High] = Span(Brief);
		Level = Rules["opponentLevel"].Number(Clip(Level, Low, High));
		Level = Standing["pinnedOpponentLevel"].Number(Brief["opponentLevel"].Number(Level));
		return FJson::Object({
			{"opponentLevel", Level},
			{"allyLevel", Ally},
			{"winChance", Rules.HasFields() ? Predict(Brief, Level, Ally).first : 0},
			{"saturated", Rules.HasFields() && (Wanted < Threat(Low) || Wanted > Threat(High))},
		});
	}

	FJson Knobs(const FUtf8& Name, double Opponent, double Ally) const
	{
		FJson Values = FJson::Object();
		for (const FJson& Owner : {Plan.Director(), Content(Name)})
		{
			for (const FJson& Knob : Owner["knobs"].Children())
			{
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
		const FBelief Skill = SkillOf(Brief), Difficulty = DifficultyOf(Brief);
		const auto [Chance, K] = Predict(Brief, Level, Ally);
		const double Worth = WorthOf(Score, Chance, 1 - K * K);
		const double Residual = Worth * (Score - Chance), Information = Worth * Chance * (1 - Chance);
		GiveWay(Brief, Level, Score);

		if (const FUtf8& Name = Brief["content"].Text(); !Name.empty())
		{
			const double Gain = K * Difficulty.Variance;
			const FBelief Learned{Difficulty.Mean - Gain * Residual, Difficulty.Variance - Square(Gain) * Information};
			const double Losses = Score != 0 ? 0 : Content(Name)["lossesInARow"].Number() + 1;
			Keep(Name, Content(Name).Set("difficulty", Learned.Saved()).Set("lossesInARow", Losses));
		}

		const double Count = Standing["encounterCount"].Number(), Gain = K * Slope() * Skill.Variance;
		const double Practice = std::exp(-Count / PracticeEncounters) / PracticeEncounters;
		const double Mean = Skill.Mean + Gain * Residual + Practice * Plan.Model["practiceGain"].Number();
		const double Variance = Skill.Variance - Square(Gain) * Information + Plan.Model["driftVariance"].Number(2e-4);
		const double Surprise = SurpriseDecay * Memory["surprise"].Number() + Score - Chance;
		const FBelief Learned{Mean + GetUsedTo(Brief), Variance + Square(JumpSd * Max(std::abs(Surprise) - UsualSurprise, 0))};
		Standing.Set("skills", Standing["skills"] | FJson::Object({{SizeOf(Brief), Learned.Saved()}}));
		Standing.Set("encounterCount", Count + 1);
		Memory.Set("surprise", Surprise);
		Memory.Set("opponentLevel", SetsOpponentLevel(Brief) ? Memory["opponentLevel"] : FJson(Level));
		Memory.Set("allyLevel", Brief.Has("allyLevel") ? Memory["allyLevel"] : FJson(Ally));
	}

private:
	static constexpr std::size_t MostContents = 128;
	static constexpr double UsualSlope = 8.2;
	static constexpr double NewcomerVariance = 0.02;
	static constexpr double LargestVariance = 0.09;
	static constexpr double PracticeEncounters = 30;
	static constexpr double UsualEncounters = 20;
	static constexpr double SurpriseDecay = 0.85;
	static constexpr double UsualSurprise = 1.4;
	static constexpr double JumpSd = 0.04;
	static constexpr double DispersionDecay = 0.93;
	static constexpr double EvolutionStep = 0.2;
	static constexpr double HalfTurn = 3.141592653589793;

	struct FBelief
	{
		FJson Saved() const { return FJson::Object({{"mean", Mean}, {"variance", Variance}}); }

		double Mean;
		double Variance;
	};

	static FUtf8 SizeOf(const FJson& Brief) { return NumberText(1 + CountOf(Brief["teammates"].Texts())); }
	double Slope() const { return Max(Plan.Model["slope"].Number(UsualSlope), 1); }
	double Threat(double Level) const { return Between(Plan.Model["threats"], Level); }
	double Support(double Ally) const { return Plan.Model["allyWeight"].Number() * (Ally - 0.5); }

	double Attenuation(FBelief Skill, FBelief Difficulty) const
	{
		return 1 / std::sqrt(1 + HalfTurn / 8 * (Square(Slope()) * Skill.Variance + Difficulty.Variance));
	}

	std::pair<double, double> Span(const FJson& Brief) const
	{
		const double Low = Plan.Director()["minOpponentLevel"].Number(), High = Plan.Director()["maxOpponentLevel"].Number(1);
		return {Clip(Brief["minOpponentLevel"].Number(), Low, High), Clip(Brief["maxOpponentLevel"].Number(1), Low, High)};
	}

	double AllyLevel(const FJson& Brief) const
	{
		const FJson& Rules = Plan.Director();
		double Level = Rules["defaultLevel"].Number();
		Level = Plan.Adapts() ? Memory["allyLevel"].Number(Level) : Level;
		Level = Brief["allyLevel"].Number(Rules["allyLevel"].Number(Level));
		return Rules["ally"].IsTrue() ? Standing["pinnedAllyLevel"].Number(Level) : 0;
	}

	FBelief SkillOf(const FJson& Brief) const
	{
		const FJson& Known = Standing["skills"][SizeOf(Brief)];
		const double Usual = Plan.Director()["defaultLevel"].Number() + Version1::UsualLead;
		const double Mean = Known["mean"].Number(Standing["skills"]["1"]["mean"].Number(Usual));
		return {Clip(Mean, -2, 3), Clip(Known["variance"].Number(NewcomerVariance), 0, LargestVariance)};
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

	FBelief DifficultyOf(const FJson& Brief) const
	{
		const FJson Known = Content(Brief["content"].Text())["difficulty"];
		const double Variance = Known["variance"].Number(Plan.Model["contentVariance"].Number(1.5));
		const double Mean = Known["mean"].Number(Plan.Model["mixMean"].Number());
		return Brief["content"].Text().empty() ? FBelief{0, 0} : FBelief{Mean, Max(Variance, 0)};
	}

	double TargetOf(const FJson& Brief) const
	{
		const FNumbers Targets = Plan.Director()["targets"].Numbers();
		const double Usual = Targets.empty() ? 0.7 : InTurn(Targets, Standing["encounterCount"].Number());
		return Clip(Brief["targetWinRate"].Number(Content(Brief["content"].Text())["targetWinRate"].Number(Usual)), 0.01, 0.99);
	}

	double ThreatFor(const FJson& Brief) const
	{
		const FJson& Rules = Plan.Director();
		const FJson Own = Content(Brief["content"].Text());
		const double Target = TargetOf(Brief);
		const bool bIsEqualised = Brief["content"].Text().empty() || Rules["equalises"].IsTrue() || Own.Has("targetWinRate");
		const FBelief Mix{Plan.Model["mixMean"].Number(), std::abs(Plan.Model["mixVariance"].Number())};
		const FBelief Skill = SkillOf(Brief), Aim = bIsEqualised ? DifficultyOf(Brief) : Mix;
		double Lead = std::log(Target / (1 - Target)) / Attenuation(Skill, Aim) + Aim.Mean;
		if (const double HelpAfter = Rules["helpAfter"].Number(); HelpAfter != 0)
		{
			Lead -= Max(Own["lossesInARow"].Number() + 1 - HelpAfter, 0) * std::log(1 - Target);
		}
		return Skill.Mean + Effect(Brief, true) - Lead / Slope();
	}

	std::pair<double, double> Predict(const FJson& Brief, double Level, double Ally) const
	{
		const FBelief Skill = SkillOf(Brief), Difficulty = DifficultyOf(Brief);
		const double Strength = Skill.Mean + Effect(Brief, false) + Support(Ally), K = Attenuation(Skill, Difficulty);
		const double LogOdds = K * (Slope() * (Strength - Threat(Level)) - Difficulty.Mean);
		return {0.5 + 0.5 * std::tanh(0.5 * LogOdds), K};
	}

	double ConditionShare(const FUtf8& Name, const FJson& Value) const { return ShareOf(Condition(Name)["range"], Value.Number()); }
	FJson Condition(const FUtf8& Name) const { return Named(Plan.Director()["conditions"], Name); }

	FJson::FFields KnownConditions(const FJson& Brief) const
	{
		return Filtered(Brief["conditions"].Fields(), [this](const auto& Given) { return Condition(Given.first).HasFields(); });
	}

	double Effect(const FJson& Brief, bool bIsCompensated) const
	{
		double Total = 0;
		for (const auto& [Name, Value] : KnownConditions(Brief))
		{
			const double Share = ConditionShare(Name, Value), Part = bIsCompensated ? Condition(Name)["compensate"].Number() : 1;
			Total += Part * Plan.Model["effects"][Name].Number() * (Share - Standing["usuals"][Name].Number(Share));
		}
		return Total;
	}

	double GetUsedTo(const FJson& Brief)
	{
		const double Gain = Effect(Brief, false);
		FJson Usuals = Standing["usuals"].Table();
		for (const auto& [Name, Value] : KnownConditions(Brief))
		{
			const double Share = ConditionShare(Name, Value), Usual = Usuals[Name].Number(Share);
			Usuals.Set(Name, Usual + (Share - Usual) / UsualEncounters);
		}
		Standing.Set("usuals", Usuals);
		return Gain / UsualEncounters;
	}

	double WorthOf(double Score, double Chance, double Doubt)
	{
		const double Error = std::abs(Memory["error"].Number()), Partiality = std::abs(Memory["partiality"].Number());
		const double Noise = (Error + 0.1) / (Error + 0.1 + Partiality);
		Memory.Set("error", DispersionDecay * Error + Square(Score - Chance));
		Memory.Set("partiality", DispersionDecay * Partiality + Score * (1 - Score));
		return 1 / (Noise + (1 - Noise) * Doubt * Chance * (1 - Chance) * 8 / HalfTurn);
	}

	void GiveWay(const FJson& Brief, double Level, double Score)
	{
		if (const double Excess = Score - TargetOf(Brief); Excess > 0 || Level <= Span(Brief).first)
		{
			Standing.Set("evolutionShare", Clip(EvolutionShare() + EvolutionStep * Excess));
		}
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
