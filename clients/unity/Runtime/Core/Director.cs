using System;
using System.Collections.Generic;
using System.Linq;
using static Evenmatch.Numbers;

namespace Evenmatch
{
    /// <summary>A small director for one player, which carries on from whatever the service last said.</summary>
    internal sealed class Director
    {
        const int MostContents = 128;
        const double UsualSlope = 8.2, NewcomerVariance = 0.02, LargestVariance = 0.09;
        const double PracticeEncounters = 30, UsualEncounters = 20;
        const double SurpriseDecay = 0.85, UsualSurprise = 1.4, JumpSd = 0.04;
        const double DispersionDecay = 0.93, EvolutionStep = 0.2;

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
        double Slope => Math.Max(Model.Number("slope", UsualSlope), 1);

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
            double ally = AllyLevel(brief), threat = ThreatFor(brief) + Support(ally);
            double level = ShareOf(Model.Items<double>("threats"), threat);
            double last = memory.Number("opponentLevel", level), step = Rules.Number("maxStep", 1);
            level = plan.Adapts && !Rules.IsEmpty ? Clip(level, last - step, last + step) : Rules.Number("defaultLevel", 0.5);
            double low = Bound(brief.Number("minOpponentLevel")), high = Bound(brief.Number("maxOpponentLevel", 1));
            level = Rules.Number("opponentLevel", Clip(level, low, high));
            level = standing.Number("pinnedOpponentLevel", brief.Number("opponentLevel", level));
            return new Document
            {
                ["opponentLevel"] = level,
                ["allyLevel"] = ally,
                ["winChance"] = Rules.IsEmpty ? 0 : Predict(brief, level, ally).Chance,
                ["saturated"] = !Rules.IsEmpty && !(Threat(low) <= threat && threat <= Threat(high)),
            };
        }

        public Document Knobs(Document brief, double opponentLevel, double allyLevel)
        {
            var values = new Document();
            foreach (Document knob in Rules.Children("knobs").Concat(Content(brief).Children("knobs")))
            {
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
            var skill = Skill(brief);
            var (chance, k) = Predict(brief, level, ally);
            double worth = Worth(score, chance, 1 - k * k);
            double residual = worth * (score - chance), information = worth * chance * (1 - chance);
            GiveWay(brief, level, score);

            if (brief.Text("content") != "")
            {
                var difficulty = Difficulty(brief);
                double pull = k * difficulty.Variance, losses = score != 0 ? 0 : Content(brief).Number("lossesInARow") + 1;
                Document learned = Belief(difficulty.Mean - pull * residual, difficulty.Variance - Square(pull) * information);
                Keep(brief.Text("content"), Content(brief).With("difficulty", learned).With("lossesInARow", losses));
            }

            double count = standing.Number("encounterCount"), gain = k * Slope * skill.Variance;
            double practice = Math.Exp(-count / PracticeEncounters) / PracticeEncounters;
            double mean = skill.Mean + gain * residual + practice * Model.Number("practiceGain");
            double variance = skill.Variance - Square(gain) * information + Model.Number("driftVariance", 2e-4);
            double surprise = SurpriseDecay * memory.Number("surprise") + score - chance;
            variance += Square(JumpSd * Math.Max(Math.Abs(surprise) - UsualSurprise, 0));
            standing["skills"] = standing.Child("skills").With(SizeOf(brief), Belief(mean + GetUsedTo(brief), variance));
            standing["encounterCount"] = count + 1;
            memory["surprise"] = surprise;
            if (!SetsOpponentLevel(brief)) memory["opponentLevel"] = level;
            if (!brief.ContainsKey("allyLevel")) memory["allyLevel"] = ally;
        }

        double Threat(double level) => Between(Model.Items<double>("threats"), level);

        double Support(double allyLevel) => Model.Number("allyWeight") * (allyLevel - 0.5);

        double Bound(double level) => Clip(level, Rules.Number("minOpponentLevel"), Rules.Number("maxOpponentLevel", 1));

        double AllyLevel(Document brief)
        {
            if (!Rules.Flag("ally")) return 0;
            double level = Rules.Number("defaultLevel");
            if (plan.Adapts) level = memory.Number("allyLevel", level);
            return standing.Number("pinnedAllyLevel", brief.Number("allyLevel", Rules.Number("allyLevel", level)));
        }

        (double Mean, double Variance) Skill(Document brief)
        {
            Document skills = standing.Child("skills"), known = skills.Child(SizeOf(brief));
            double alone = skills.Child("1").Number("mean", Rules.Number("defaultLevel") + Version1.UsualLead);
            double variance = known.Number("variance", NewcomerVariance);
            return (Clip(known.Number("mean", alone), -2, 3), Clip(variance, 0, LargestVariance));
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

        (double Mean, double Variance) Difficulty(Document brief)
        {
            if (brief.Text("content") == "") return (0, 0);
            Document known = Content(brief).Child("difficulty");
            double variance = known.Number("variance", Model.Number("contentVariance", 1.5));
            return (known.Number("mean", Model.Number("mixMean")), Math.Max(variance, 0));
        }

        double Target(Document brief)
        {
            double[] targets = Rules.Items<double>("targets").DefaultIfEmpty(0.7).ToArray();
            double target = targets[(int)(Math.Abs(standing.Number("encounterCount")) % targets.Length)];
            return Clip(brief.Number("targetWinRate", Content(brief).Number("targetWinRate", target)), 0.01, 0.99);
        }

        double ThreatFor(Document brief)
        {
            Document content = Content(brief);
            var skill = Skill(brief);
            var aim = Difficulty(brief);
            bool isEqualised = Rules.Flag("equalises") || content.ContainsKey("targetWinRate");
            if (brief.Text("content") != "" && !isEqualised)
                aim = (Model.Number("mixMean"), Math.Abs(Model.Number("mixVariance")));
            double target = Target(brief), helpAfter = Rules.Number("helpAfter");
            double lead = Math.Log(target / (1 - target)) / Attenuation(skill.Variance, aim.Variance) + aim.Mean;
            if (helpAfter != 0) lead -= Math.Max(content.Number("lossesInARow") + 1 - helpAfter, 0) * Math.Log(1 - target);
            return skill.Mean + Effect(brief, compensated: true) - lead / Slope;
        }

        (double Chance, double K) Predict(Document brief, double level, double allyLevel)
        {
            var skill = Skill(brief);
            var difficulty = Difficulty(brief);
            double strength = skill.Mean + Effect(brief, compensated: false) + Support(allyLevel);
            double k = Attenuation(skill.Variance, difficulty.Variance);
            return (0.5 + 0.5 * Math.Tanh(0.5 * k * (Slope * (strength - Threat(level)) - difficulty.Mean)), k);
        }

        double Attenuation(double skillVariance, double difficultyVariance) =>
            1 / Math.Sqrt(1 + Math.PI / 8 * (Square(Slope) * skillVariance + difficultyVariance));

        IEnumerable<(string Name, double Share, double Compensate)> Conditions(Document brief) =>
            from given in brief.Table("conditions")
            let rules = Rules.ByName("conditions").Child(given.Key)
            where !rules.IsEmpty
            select (given.Key, ShareOf(rules.Items<double>("range"), given.Value), rules.Number("compensate"));

        double Effect(Document brief, bool compensated) => Conditions(brief).Sum(each =>
            (compensated ? each.Compensate : 1) * Model.Child("effects").Number(each.Name)
            * (each.Share - standing.Child("usuals").Number(each.Name, each.Share)));

        double GetUsedTo(Document brief)
        {
            double gain = Effect(brief, compensated: false);
            Document usuals = Document.Of(standing.Child("usuals"));
            foreach (var condition in Conditions(brief))
            {
                double usual = usuals.Number(condition.Name, condition.Share);
                usuals[condition.Name] = usual + (condition.Share - usual) / UsualEncounters;
            }
            standing["usuals"] = usuals;
            return gain / UsualEncounters;
        }

        double Worth(double score, double chance, double doubt)
        {
            double error = Math.Abs(memory.Number("error")), partiality = Math.Abs(memory.Number("partiality"));
            double noise = (error + 0.1) / (error + 0.1 + partiality);
            memory["error"] = DispersionDecay * error + Square(score - chance);
            memory["partiality"] = DispersionDecay * partiality + score * (1 - score);
            return 1 / (noise + (1 - noise) * doubt * chance * (1 - chance) * 8 / Math.PI);
        }

        void GiveWay(Document brief, double level, double score)
        {
            double excess = score - Target(brief);
            if (excess > 0 || level <= Bound(brief.Number("minOpponentLevel")))
                standing["evolutionShare"] = Clip(EvolutionShare + EvolutionStep * excess);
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

        static string SizeOf(Document brief) => (1 + brief.Items<string>("teammates").Count).ToString();

        static Document Belief(double mean, double variance) => new Document { ["mean"] = mean, ["variance"] = variance };
    }
}
