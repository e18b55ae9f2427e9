using System;
using System.Collections.Generic;
using System.Linq;

namespace Evenmatch
{
    /// <summary>Reads fallback files and saved states of version 1, which have finished agents in place of rules.</summary>
    internal static class Version1
    {
        /// <summary>How far a skill is above the level that suits it.</summary>
        public const double UsualLead = 0.13;

        public static Document Fallback(Document old)
        {
            var rules = new Document { ["adapts"] = true, ["species"] = old.Children("species") };
            if (old.ContainsKey("opponent_level"))
                rules["director"] = Director(old.Number("opponent_level"), old.Number("ally_level"), old.Children("knobs"));
            return old.Only("rungs").With("rules", rules);
        }

        /// <summary>Its rules know one level only, so they do not adapt.</summary>
        public static Document State(Document old, bool hasFallback)
        {
            List<Document> events = old.Children("endings").ConvertAll(ending => new Document { ["ending"] = ending });
            foreach (Document outcome in old.Children("outcomes"))
                events.Add(new Document { ["report"] = outcome.Only("species").With("outcomes", new[] { outcome }) });
            Document state = old.Only("player", "rungs").With("playerKey", old.Text("player_key"));
            state["outbox"] = events.Select((each, place) => each.With("number", place + 1.0)).ToList();
            Document levels = old.Child("levels");
            var rules = new Document { ["species"] = AsRows(old, "species") };
            if (!levels.IsEmpty)
            {
                rules["director"] = Director(levels.Number("opponentLevel"), levels.Number("allyLevel"), AsRows(levels, "knobs"));
                var skill = new Document { ["mean"] = levels.Number("opponentLevel") + UsualLead };
                state["standing"] = new Document { ["skills"] = new Document { ["1"] = skill } };
            }
            bool hasRules = old.Children("species").Count > 0 || !levels.IsEmpty;
            return hasRules && !hasFallback ? state.With("rules", rules) : state;
        }

        /// <summary>Of a species or a knob. It is empty unless they are of version 1.</summary>
        public static Document NearestRow(Document rules, double level) =>
            rules.Children("rows").Least(row => Math.Abs(row.Number("level") - level)) ?? new Document();

        /// <summary>A genome with no genes.</summary>
        public static Document Genome(Document row, int turn, out Document traits)
        {
            List<Document> agents = row.Children("agents");
            Document old = agents.Count > 0 ? agents[turn % agents.Count] : new Document();
            traits = old.ByName("traits", "value");
            return old.Only("family").With("choices", old.ByName("choices", "choice"));
        }

        static List<Document> AsRows(Document holder, string key) =>
            holder.Children(key).ConvertAll(each => each.Only("name").With("rows", new[] { each }));

        static Document Director(double opponentLevel, double allyLevel, List<Document> knobs) =>
            new Document { ["defaultLevel"] = opponentLevel, ["ally"] = true, ["allyLevel"] = allyLevel, ["knobs"] = knobs };
    }
}
