using System;
using System.Collections.Generic;
using static Evenmatch.Numbers;

namespace Evenmatch
{
    /// <summary>What the device knows of its game: the service's last word, or else the fallback file's.</summary>
    internal sealed class Plan
    {
        const int FallbackFormat = 2;
        static readonly string[] SourceNames = { "none", "service", "saved", "fallback" };

        public readonly Document Fallback;
        public Document Rules = new Document(), Model = new Document(), Species = new Document();
        public Source Source;

        public Plan(Context context)
        {
            Fallback = context.Settings.Fallback == "" ? new Document() : ReadFallback(context);
            Follow(Fallback, Source.Fallback);
        }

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
            Model = update.Child("model").Or(Model);
            if (update.Child("rules").IsEmpty) return;
            Rules = update.Child("rules");
            Species = Rules.ByName("species");
            Source = source;
        }

        static Document ReadFallback(Context context)
        {
            Document document = Document.Parse(context.Settings.Fallback);
            double version = document.Number("format_version");
            string name = document.Text("game"), game = context.Settings.Game;
            string problem = version == 0 ? "is damaged, or is not a fallback file"
                : version > FallbackFormat ? "is of a format that this client does not read"
                : name != game ? $"is for game {Context.Quote(name)}, not {Context.Quote(game)}"
                : null;
            if (problem == null) return version == 1 ? Version1.Fallback(document) : document;
            context.LogOnce("fallback", $"the fallback file {problem}. Run `evenmatch fallback` again.");
            return new Document();
        }
    }
}
