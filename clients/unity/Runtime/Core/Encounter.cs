using System.Collections.Generic;
using System.Linq;

namespace Evenmatch
{
    /// <summary>How an encounter went for the player.</summary>
    public enum Result
    {
        Won,
        Lost,
        /// <summary>The player gave up. A loss, unless the game file says otherwise.</summary>
        Quit,
        /// <summary>Never played, or cut short by the game. Counts as neither.</summary>
        Cancelled,
        /// <summary>A share of a win, given as a score from 0 to 1. A draw is 0.5.</summary>
        Scored,
    }

    /// <summary>What the game asks of one encounter. Null leaves a matter to the game file.</summary>
    public sealed class Brief
    {
        /// <summary>The map, boss or mode.</summary>
        public string Content { get; set; } = "";

        public float? TargetWinRate { get; set; }

        /// <summary>Fixes this level.</summary>
        public float? OpponentLevel { get; set; }

        /// <summary>Fixes this level.</summary>
        public float? AllyLevel { get; set; }

        public float? MinOpponentLevel { get; set; }
        public float? MaxOpponentLevel { get; set; }

        /// <summary>A ticket from each of the others in the party.</summary>
        public List<string> Teammates { get; } = new List<string>();

        /// <summary>What the game knows beforehand, by the names in the game file.</summary>
        public Dictionary<string, double> Conditions { get; } = new Dictionary<string, double>();

        internal Document Write()
        {
            var conditions = new Document();
            foreach (var condition in Conditions)
                if (Numbers.IsFinite(condition.Value)) conditions[condition.Key] = condition.Value;
            return new Document { ["content"] = Content ?? "" }
                .With("targetWinRate", Fraction(TargetWinRate))
                .With("opponentLevel", Fraction(OpponentLevel))
                .With("allyLevel", Fraction(AllyLevel))
                .With("minOpponentLevel", Fraction(MinOpponentLevel))
                .With("maxOpponentLevel", Fraction(MaxOpponentLevel))
                .With("teammates", Teammates.Count > 0 ? Teammates.Select(ticket => ticket ?? "").ToList() : null)
                .With("conditions", conditions.Or(null));
        }

        static double? Fraction(float? value) => Numbers.Fraction(Numbers.Widen(value));
    }

    /// <summary>One attempt that is won, lost or scored, as a game holds it.</summary>
    public sealed class Encounter
    {
        internal readonly Document Document, Brief;
        readonly Document knobs;
        readonly Context context;

        internal Encounter(Document document, Context context)
        {
            this.context = context;
            Document = document;
            Brief = document.Child("brief");
            Source = Plan.SourceOf(document);
            knobs = document.Child("knobs");
            OpponentRung = context.Plan.Nearest("opponent", document.Number("opponentLevel"));
            AllyRung = context.Plan.Nearest("ally", document.Number("allyLevel"));
        }

        public string Id => Document.Text("id");
        public string Content => Brief.Text("content");
        public Source Source { get; }
        public float OpponentLevel => (float)Document.Number("opponentLevel");
        public float AllyLevel => (float)Document.Number("allyLevel");
        public float WinChance => (float)Document.Number("winChance");

        /// <summary>The player's arm of the game's experiment when it began. Empty if there is none.</summary>
        public string Arm => Document.Text("arm");

        /// <summary>No level that is allowed reaches the target win rate.</summary>
        public bool Saturated => Document.Flag("saturated");

        /// <summary>Null if the axis has no ladder, or offline if no brain of it was saved or shipped.</summary>
        public Rung OpponentRung { get; }
        public Rung AllyRung { get; }

        public IReadOnlyDictionary<string, float> Knobs => Numbers.Narrow(knobs);

        public float Knob(string name, float defaultValue) => Has(name) ? Numbers.Narrow(knobs.Number(name)) : defaultValue;

        /// <summary>The knob, rounded to a whole number.</summary>
        public int IntKnob(string name, int defaultValue) => Has(name) ? Numbers.Round(knobs.Number(name)) : defaultValue;

        bool Has(string name) => context.Has(knobs, "knob", name, null, Source == Source.None);
    }
}
