using System.Collections.Generic;
using System.Linq;

namespace Evenmatch
{
    /// <summary>Where an agent or an encounter's levels came from.</summary>
    public enum Source
    {
        /// <summary>There was nothing to go on, so the game's own defaults apply.</summary>
        None,
        Service,
        /// <summary>The device, from what the service last said.</summary>
        Saved,
        /// <summary>The device, from the fallback file.</summary>
        Fallback,
    }

    public enum Fate
    {
        Died,
        /// <summary>Left play alive, as when it beat the player. Scored like a death.</summary>
        Survived,
        /// <summary>Never met the player. Closed without a score.</summary>
        Unused,
    }

    /// <summary>One enemy, as a game holds it.</summary>
    public sealed class Agent
    {
        internal readonly Document Document, Genome;
        internal readonly Dictionary<string, double> Totals;
        readonly Document traits, choices;
        readonly Context context;

        internal Agent(Document document, Context context)
        {
            this.context = context;
            Document = document;
            Genome = document.Child("genome");
            Id = Genome.Text("id");
            Source = Plan.SourceOf(document);
            traits = document.Child("traits");
            choices = Genome.Child("choices");
            document["stats"] = Totals = document.Table("stats");
        }

        /// <summary>Keep it in your save, to find the agent again. Put it in bug reports, too.</summary>
        public string Id { get; }

        public string Species => Document.Text("species");
        public Source Source { get; }

        /// <summary>Empty if the device bred it.</summary>
        public string Family => Genome.Text("family");

        public IReadOnlyDictionary<string, float> Traits => Numbers.Narrow(traits);
        public IReadOnlyDictionary<string, string> Choices => choices.Keys.ToDictionary(name => name, choices.Text);
        public IReadOnlyDictionary<string, double> Stats => Totals;

        public float Trait(string name, float defaultValue) =>
            Has(traits, "trait", name) ? Numbers.Narrow(traits.Number(name)) : defaultValue;

        /// <summary>The trait, rounded to a whole number.</summary>
        public int IntTrait(string name, int defaultValue) =>
            Has(traits, "trait", name) ? Numbers.Round(traits.Number(name)) : defaultValue;

        public string Choice(string name, string defaultValue) =>
            Has(choices, "choice", name) ? choices.Text(name) : defaultValue;

        public void AddStat(string name, double amount = 1)
        {
            Totals.TryGetValue(name ?? "", out double total);
            SetStat(name, total + amount);
        }

        public void SetStat(string name, double total)
        {
            if (Numbers.IsFinite(total)) Totals[name ?? ""] = total;
            else context.LogOnce($"stat {name}",
                $"stat {Context.Quote(name)} was given a value that is not finite, which is ignored.");
            context.IsUnsaved = true;
        }

        bool Has(Document known, string kind, string name) => context.Has(known, kind, name, Species, Source == Source.None);
    }
}
