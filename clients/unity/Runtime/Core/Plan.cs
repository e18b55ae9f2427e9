using System;
using System.Collections.Generic;
using System.Linq;
using static Evenmatch.Numbers;

namespace Evenmatch
{
    /// <summary>What the device knows of its game: the service's last word, or else the fallback file's.</summary>
    internal sealed class Plan
    {
        const int MostRungs = 32, MostRungBytes = 200000;
        static readonly string[] SourceNames = { "none", "service", "saved", "fallback" };

        public readonly Document Fallback;
        public Document Rules = new Document(), Model = new Document(), Species = new Document();
        public Source Source;
        readonly List<Rung> shipped, kept = new List<Rung>();

        public Plan(Context context)
        {
            Document file = Document.Parse(context.Settings.Fallback);
            string problem = context.Settings.Fallback == "" ? null : Saving.ProblemWith(file, context.Settings.Game);
            if (problem != null) context.LogOnce("fallback", $"the fallback file {problem}. Run `evenmatch fallback` again.");
            Fallback = problem != null ? new Document() : file.Number("format_version") == 1 ? Version1.Fallback(file) : file;
            shipped = ReadRungs(Fallback);
            Follow(Fallback.Only("rules", "model"), Source.Fallback);
        }

        /// <summary>What the service gave.</summary>
        public Document Saved => Source == Source.Saved
            ? new Document { ["rules"] = Rules, ["model"] = Model, ["rungs"] = kept.Select(rung => rung.Saved) }
            : new Document();

        public string FallbackVersion => Fallback.Child("rules").Text("version");
        public bool Adapts => Rules.Flag("adapts");
        public Document Director => Rules.Child("director");

        public static string NameOf(Source source) => SourceNames[(int)source];

        public static Source SourceOf(Document document) =>
            (Source)Math.Max(Array.IndexOf(SourceNames, document.Text("source")), 0);

        /// <summary>A trait's or a knob's, in the game's own units.</summary>
        public static double ValueOf(Document rules, double share, double? level = null)
        {
            double value = Between(rules.Items<double>("range"), share);
            if (level != null) value *= Between(rules.Items<double>("scale"), level.Value);
            if (rules.Flag("integer")) value = Math.Floor(value + 0.5);
            List<double> bounds = rules.Items<double>(level == null ? "bounds" : "scaledBounds");
            return bounds.Count == 2 ? Clip(value, bounds[0], bounds[1]) : value;
        }

        public void Follow(Document update, Source source = Source.Saved)
        {
            kept.AddRange(ReadRungs(update));
            Model = update.Child("model").Or(Model);
            if (update.Child("rules").IsEmpty) return;
            Rules = update.Child("rules");
            Species = Rules.ByName("species");
            Source = source;
        }

        public List<string> TrimRungs()
        {
            while (kept.Count > MostRungs || (kept.Count > 2 && kept.Sum(rung => rung.Saved.Length) > MostRungBytes))
                kept.RemoveAt(0);
            return kept.ConvertAll(rung => rung.BrainId);
        }

        public Rung Nearest(string axis, double level, double low = 0, double high = 1)
        {
            List<string> inUse = Director.Items<string>("brainIds");
            return Enumerable.Reverse(kept).Concat(shipped)
                .Where(rung => rung.Axis == axis && (Rules.Text("version") == "" || inUse.Contains(rung.BrainId)))
                .Least(rung => Math.Abs(rung.Level - level) + (low <= rung.Level && rung.Level <= high ? 0 : 1));
        }

        static List<Rung> ReadRungs(Document holder) =>
            holder.Children("rungs").Select(row => new Rung(row)).Where(rung => rung.Brain.IsSound).ToList();
    }
}
