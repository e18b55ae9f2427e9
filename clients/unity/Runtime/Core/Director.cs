using System;
using System.Collections.Generic;
using System.Linq;
using static Evenmatch.Numbers;

namespace Evenmatch
{
    /// <summary>What is known of such an encounter, at any level.</summary>
    internal sealed class Outlook
    {
        const double UsualSlope = 8.2, NewcomerVariance = 0.02, LargestVariance = 0.09, UsualEncounters = 20;

        public readonly double Slope, AllyWeight, Low, High, Target, Skill, Variance, Difficulty, Doubt, WantedThreat;
        public readonly List<double> Threats;
        public readonly string Size;
        public readonly Document Usuals;
        double effect, compensated;

        public Outlook(Plan plan, Document standing, Document content, Document brief)
        {
            Document rules = plan.Director, model = plan.Model, skills = standing.Child("skills");
            Slope = Math.Max(model.Number("slope", UsualSlope), 1);
            Threats = model.Items<double>("threats");
            AllyWeight = model.Number("allyWeight");
            double floor = rules.Number("minOpponentLevel"), ceiling = rules.Number("maxOpponentLevel", 1);
            Low = Clip(brief.Number("minOpponentLevel"), floor, ceiling);
            High = Clip(brief.Number("maxOpponentLevel", 1), floor, ceiling);
            double[] targets = rules.Items<double>("targets").DefaultIfEmpty(0.7).ToArray();
            double paced = targets[(int)(Math.Abs(standing.Number("encounterCount")) % targets.Length)];
            Target = Clip(brief.Number("targetWinRate", content.Number("targetWinRate", paced)), 0.01, 0.99);

            Size = (1 + brief.Items<string>("teammates").Count).ToString();
            double alone = skills.Child("1").Number("mean", rules.Number("defaultLevel") + Version1.UsualLead);
            Skill = Clip(skills.Child(Size).Number("mean", alone), -2, 3);
            Variance = Clip(skills.Child(Size).Number("variance", NewcomerVariance), 0, LargestVariance);
            bool isNamed = brief.Text("content") != "";
            Document known = content.Child("difficulty");
            Difficulty = isNamed ? known.Number("mean", model.Number("mixMean")) : 0;
            Doubt = isNamed ? Math.Max(known.Number("variance", model.Number("contentVariance", 1.5)), 0) : 0;

            Usuals = Document.Of(standing.Child("usuals"));
            foreach (var given in brief.Table("conditions"))
                Add(rules.ByName("conditions").Child(given.Key), given.Value, model.Child("effects").Number(given.Key));
            double makeUp = rules.Number("makeUpLogits") * standing.Number("surplus");
            WantedThreat = Skill + compensated - (Lead(rules, model, content, isNamed) - makeUp) / Slope;
        }

        /// <summary>What getting used to its conditions adds to skill.</summary>
        public double Habit => effect / UsualEncounters;

        public double Attenuation(double doubt) => 1 / Math.Sqrt(1 + Math.PI / 8 * (Square(Slope) * Variance + doubt));

        public bool CanReach(double threat) => Between(Threats, Low) <= threat && threat <= Between(Threats, High);

        public double Chance(double level, double ally)
        {
            double strength = Skill + effect + AllyWeight * (ally - 0.5);
            return 0.5 + 0.5 * Math.Tanh(0.5 * Attenuation(Doubt) * (Slope * (strength - Between(Threats, level)) - Difficulty));
        }

        void Add(Document condition, double value, double weight)
        {
            if (condition.IsEmpty) return;
            double share = ShareOf(condition.Items<double>("range"), value), usual = Usuals.Number(condition.Text("name"), share);
            effect += weight * (share - usual);
            compensated += condition.Number("compensate") * weight * (share - usual);
            Usuals[condition.Text("name")] = usual + (share - usual) / UsualEncounters;
        }

        double Lead(Document rules, Document model, Document content, bool isNamed)
        {
            bool isEqualised = !isNamed || rules.Flag("equalises") || content.ContainsKey("targetWinRate");
            double k = Attenuation(isEqualised ? Doubt : Math.Abs(model.Number("mixVariance")));
            double helpAfter = content.Number("helpAfter", rules.Number("helpAfter"));
            double steps = helpAfter != 0 ? Math.Max(content.Number("lossesInARow") + 1 - helpAfter, 0) : 0;
            double aim = isEqualised ? Difficulty : model.Number("mixMean");
            return Math.Log(Target / (1 - Target)) / k + aim - steps * Math.Log(1 - Target);
        }
    }

    /// <summary>A small director for one player, which carries on from whatever the service last said.</summary>
    internal sealed class Director
    {
        const int MostContents = 128;
        const double SurpriseDecay = 0.85, UsualSurprise = 1.4, JumpSd = 0.04;
        const double PracticeEncounters = 30, DispersionDecay = 0.93, EvolutionStep = 0.2, LargestSurplus = 1.5;

        readonly Plan plan;
        readonly Document memory;
        Document standing, contents;

        public Director(Plan plan, Document saved)
        {
            this.plan = plan;
            standing = Document.Of(saved.Child("standing").Or(plan.Fallback.Child("standing")));
            contents = saved.Child("contents");
            memory = saved.Child("memory");
        }

        public Document Saved => new Document { ["standing"] = standing, ["contents"] = contents, ["memory"] = memory };
        public double EvolutionShare => Clip(standing.Number("evolutionShare", 1));

        Document Rules => plan.Director;
        Document Model => plan.Model;

        public static bool SetsOpponentLevel(Document brief) =>
            !brief.Only("opponentLevel", "minOpponentLevel", "maxOpponentLevel").IsEmpty;

        public void Follow(Document answer, string content, bool isCurrent)
        {
            Document given = answer.Child("standing");
            if (isCurrent && !given.IsEmpty)
                standing = given.With("skills", standing.Child("skills").With(given.Child("skills")));
            if (!answer.Child("content").IsEmpty && (isCurrent || !contents.ContainsKey(content)))
                Keep(content, answer.Child("content"));
        }

        public Document Choose(Document brief)
        {
            var view = new Outlook(plan, standing, Content(brief), brief);
            double ally = AllyLevel(brief), threat = view.WantedThreat + view.AllyWeight * (ally - 0.5);
            double level = ShareOf(view.Threats, threat);
            double last = memory.Number("opponentLevel", level), step = Rules.Number("maxStep", 1);
            level = plan.Adapts && !Rules.IsEmpty ? Clip(level, last - step, last + step) : Rules.Number("defaultLevel", 0.5);
            level = Rules.Number("opponentLevel", Clip(level, view.Low, view.High));
            level = standing.Number("pinnedOpponentLevel", brief.Number("opponentLevel", level));
            return new Document
            {
                ["opponentLevel"] = level,
                ["allyLevel"] = ally,
                ["winChance"] = Rules.IsEmpty ? 0 : view.Chance(level, ally),
                ["saturated"] = !Rules.IsEmpty && !view.CanReach(threat),
            };
        }

        public Document Knobs(Document brief, double opponentLevel, double allyLevel)
        {
            var values = new Document();
            Document integers = Rules.ByName("knobs", "integer");
            foreach (Document given in Rules.Children("knobs").Concat(Content(brief).Children("knobs")))
            {
                Document knob = new Document().With("integer", integers.Get(given.Text("name"))).With(given);
                double level = knob.Text("follows") == "ally" ? allyLevel : opponentLevel;
                values[knob.Text("name")] = Version1.NearestRow(knob, level).Number("value", Plan.ValueOf(knob, level));
            }
            return values;
        }

        public void Learn(Document played)
        {
            if (!(ScoreOf(played) is double score)) return;
            Document brief = played.Child("brief");
            double level = played.Number("opponentLevel"), ally = played.Number("allyLevel");
            var view = new Outlook(plan, standing, Content(brief), brief);
            double chance = view.Chance(level, ally), k = view.Attenuation(view.Doubt);
            double worth = Worth(score, chance, 1 - k * k);
            double residual = worth * (score - chance), information = worth * chance * (1 - chance);
            if (score > view.Target || level <= view.Low)
                standing["evolutionShare"] = Clip(EvolutionShare + EvolutionStep * (score - view.Target));
            if (plan.Director.Number("makeUpLogits") != 0)
                standing["surplus"] = Clip(standing.Number("surplus") + score - view.Target, -LargestSurplus, LargestSurplus);

            if (brief.Text("content") != "")
            {
                double pull = k * view.Doubt, losses = score != 0 ? 0 : Content(brief).Number("lossesInARow") + 1;
                Document learned = Belief(view.Difficulty - pull * residual, view.Doubt - Square(pull) * information);
                Keep(brief.Text("content"), Content(brief).With("difficulty", learned).With("lossesInARow", losses));
            }

            double count = standing.Number("encounterCount"), gain = k * view.Slope * view.Variance;
            double practice = Math.Exp(-count / PracticeEncounters) / PracticeEncounters;
            double mean = view.Skill + gain * residual + practice * Model.Number("practiceGain");
            double variance = view.Variance - Square(gain) * information + Model.Number("driftVariance", 2e-4);
            double surprise = SurpriseDecay * memory.Number("surprise") + score - chance;
            variance += Square(JumpSd * Math.Max(Math.Abs(surprise) - UsualSurprise, 0));
            standing["skills"] = standing.Child("skills").With(view.Size, Belief(mean + view.Habit, variance));
            standing["usuals"] = view.Usuals;
            standing["encounterCount"] = count + 1;
            memory["surprise"] = surprise;
            if (!SetsOpponentLevel(brief)) memory["opponentLevel"] = level;
            if (!brief.ContainsKey("allyLevel")) memory["allyLevel"] = ally;
        }

        double AllyLevel(Document brief)
        {
            if (!Rules.Flag("ally")) return 0;
            double level = Rules.Number("defaultLevel");
            if (plan.Adapts) level = memory.Number("allyLevel", level);
            return standing.Number("pinnedAllyLevel", brief.Number("allyLevel", Rules.Number("allyLevel", level)));
        }

        Document Content(Document brief)
        {
            Document shipped = plan.Fallback.Child("contents").Child(brief.Text("content"));
            Document kept = contents.Child(brief.Text("content"));
            return plan.Source == Source.Saved ? kept.Or(shipped) : shipped.With(kept.Only("difficulty", "lossesInARow"));
        }

        void Keep(string name, Document content)
        {
            var others = contents.Where(member => member.Key != name).ToList();
            contents = Document.Of(others.Skip(others.Count + 1 - MostContents));
            contents[name] = content;
        }

        double Worth(double score, double chance, double doubt)
        {
            double error = Math.Abs(memory.Number("error")), partiality = Math.Abs(memory.Number("partiality"));
            double noise = (error + 0.1) / (error + 0.1 + partiality);
            memory["error"] = DispersionDecay * error + Square(score - chance);
            memory["partiality"] = DispersionDecay * partiality + score * (1 - score);
            return 1 / (noise + (1 - noise) * doubt * chance * (1 - chance) * 8 / Math.PI);
        }

        // Null if it does not count.
        double? ScoreOf(Document played)
        {
            string result = played.Text("result");
            if (result == "RESULT_QUIT") return Rules.Text("quits") == "ignore" ? (double?)null : 0;
            if (result == "RESULT_LOST" || !played.Flag("assisted") || Rules.Text("assistedWins") == "win")
                return played.Number("score", result == "RESULT_WON" ? 1 : 0);
            return Rules.Text("assistedWins") == "ignore" ? (double?)null : 0;
        }

        static Document Belief(double mean, double variance) => new Document { ["mean"] = mean, ["variance"] = variance };
    }
}
