using System;
using System.Collections.Generic;
using System.Linq;

namespace Evenmatch
{
    /// <summary>The game as the device runs it: the open encounter, the agents in play, and what they teach.</summary>
    internal sealed class Play
    {
        const int MostInPlay = 1024, MostSuspended = 2048;

        public readonly Outbox Outbox;
        public readonly Director Director;
        public readonly Dictionary<string, Population> Populations;
        public List<Agent> Agents;
        public Encounter Encounter;
        readonly Context context;
        readonly Plan plan;
        readonly Chance chance;
        // The ids that are in the game's saves, and whether each has counted since.
        Document suspended;

        public Play(Document saved, Context context)
        {
            this.context = context;
            plan = context.Plan;
            chance = new Chance(context.Settings.Seed);
            Outbox = new Outbox(saved, context);
            Director = new Director(plan, saved);
            Document listed = saved.Child("populations");
            Populations = listed.Keys.ToDictionary(name => name, name => new Population(listed.Child(name)));
            string[] wanted = context.Settings.Species;
            foreach (string species in wanted.Length > 0 ? wanted : plan.Species.Keys.Take(Population.MostPools))
                PopulationOf(species).WantedCount = 1;
            suspended = saved.Child("suspended");
            Restore(saved);
        }

        public Document Saved => Director.Saved.With(InPlay).With(new Document
        {
            ["device"] = Outbox.Device,
            ["lastNumber"] = Outbox.LastNumber,
            ["populations"] = Populations.ToDictionary(each => each.Key, each => each.Value.Saved),
            ["suspended"] = suspended,
            ["outbox"] = Outbox.Events.Select(each => each.Json),
        });

        Document InPlay => new Document
        {
            ["encounter"] = Encounter?.Document ?? new Document(),
            ["agents"] = Agents.ConvertAll(agent => agent.Document),
        };

        public Population PopulationOf(string species)
        {
            if (!Populations.ContainsKey(species)) Populations[species] = new Population(new Document());
            return Populations[species];
        }

        public void Begin(Document brief, Document quoted)
        {
            Document levels = quoted.IsEmpty ? Director.Choose(brief) : quoted, span = quoted.IsEmpty ? brief : new Document();
            double opponent = levels.Number("opponentLevel"), ally = levels.Number("allyLevel");
            double low = span.Number("minOpponentLevel"), high = span.Number("maxOpponentLevel", 1);
            opponent = plan.Nearest("opponent", opponent, low, high)?.Level ?? opponent;
            ally = plan.Nearest("ally", ally)?.Level ?? ally;
            Source source = plan.Director.IsEmpty ? Source.None : quoted.IsEmpty ? plan.Source : Source.Service;
            var document = new Document
            {
                ["id"] = Outbox.NewId(), ["brief"] = brief, ["beganAtS"] = context.Clock(), ["source"] = Plan.NameOf(source),
                ["opponentLevel"] = opponent, ["allyLevel"] = ally, ["knobs"] = Director.Knobs(brief, opponent, ally),
                ["arm"] = plan.Rules.Text("arm"),
            };
            Encounter = new Encounter(levels.With(document), context);
        }

        /// <summary>Closes the encounter alone, with its score or margin. False if it is cancelled.</summary>
        public bool Count(Result result, double? measure, bool assisted = false)
        {
            Encounter ended = Encounter;
            Encounter = null;
            context.IsUnsaved = true;
            measure = Numbers.Fraction(measure);
            if (result < Result.Won || result > Result.Scored || (result == Result.Scored && measure == null))
            {
                context.LogOnce("result", "a result must be a Result, and a score a number, so this one is cancelled.");
                return false;
            }
            if (result == Result.Cancelled || ended.Source == Source.None || !Counts(ended.Id)) return result != Result.Cancelled;
            Document played = ended.Document.Only("id", "brief", "beganAtS", "opponentLevel", "allyLevel", "source")
                .With(result == Result.Scored ? "score" : "margin", measure);
            played["result"] = "RESULT_" + result.ToString().ToUpperInvariant();
            if (assisted) played["assisted"] = true;
            Director.Learn(played);
            Outbox.Add("encounter", played);
            return true;
        }

        public void Abandon()
        {
            if (Encounter != null) Clear(Count(suspended.ContainsKey(Encounter.Id) ? Result.Cancelled : Result.Quit, null));
        }

        public Agent NextAgent(string species, Document levels = null)
        {
            Document rules = plan.Species.Child(species), genome, traits;
            if (!context.Has(plan.Species, "species", species, null, plan.Rules.IsEmpty))
                return new Agent(new Document { ["species"] = species }, context);
            Population population = PopulationOf(species);
            var level = (levels ?? Levels()).Get(rules.Text("follows") == "ally" ? "allyLevel" : "opponentLevel") as double?;
            Source source = population.Pool.Count > 0 ? Source.Service : plan.Source;
            Document row = Version1.NearestRow(rules, level ?? 0);
            if (row.IsEmpty)
            {
                genome = population.Pool.Count > 0 ? population.Pool.Dequeue() : population.Breed(rules, ShareOf(rules), chance);
                traits = Express(rules, genome.Child("genes"), level);
            }
            else genome = Version1.Genome(row, population.SpawnCount, out traits);
            population.WantedCount++;
            string id = Outbox.NewId();
            if (!genome.ContainsKey("id")) genome["id"] = id;
            var document = new Document
            {
                ["species"] = species, ["genome"] = genome, ["traits"] = traits,
                ["source"] = Plan.NameOf(source), ["level"] = level, ["serial"] = (double)++population.SpawnCount,
            };
            Agents.Add(new Agent(document, context));
            if (Agents.Count > MostInPlay) Agents.RemoveAt(0);
            context.IsUnsaved = true;
            return Agents[Agents.Count - 1];
        }

        public List<Agent> NextWave(double budget)
        {
            double step = plan.Rules.Number("priceStep"), steps = budget / (step != 0 ? step : 1) + 1e-6;
            List<Offer> offers = plan.Rules.Children("species")
                .FindAll(rules => rules.Number("price") >= 1 && rules.Number("price") <= steps)
                .ConvertAll(rules => new Offer
                {
                    Species = rules.Text("name"),
                    Price = (int)rules.Number("price"),
                    MaxShare = Math.Max(rules.Number("maxShare"), 1e-6),
                    Population = PopulationOf(rules.Text("name")),
                });
            Document levels = Levels();
            if (offers.Count > 0 && steps < (Waves.LargestWave + 1) * offers.Min(offer => offer.Price))
                return Waves.Spend(offers, (int)steps, plan.Adapts ? Director.EvolutionShare : 0)
                    .ConvertAll(name => NextAgent(name, levels));
            context.LogOnce("budget", $"a wave's budget must buy 1 to {Waves.LargestWave} " +
                "of the cheapest species that has a cost, so this wave is empty.");
            return new List<Agent>();
        }

        public void Report(Agent agent, Fate fate)
        {
            int place = Agents.FindIndex(each => each.Id == agent.Id);
            if (place < 0) return;
            Agents.RemoveAt(place);
            context.IsUnsaved = true;
            if (fate == Fate.Unused || !agent.Genome.ContainsKey("genes") || !Counts(agent.Id)) return;
            Document rules = plan.Species.Child(agent.Species);
            Population population = PopulationOf(agent.Species);
            foreach (string name in agent.Totals.Keys)
                context.Has(rules.Child("fitness"), "stat", name, agent.Species, context.Settings.Url != "");
            if (ShareOf(rules) == 1) population.Learn(rules, agent);
            var scored = new Document
            {
                ["species"] = agent.Species, ["genome"] = agent.Genome, ["stats"] = agent.Totals,
                ["fate"] = fate == Fate.Died ? "FATE_DIED" : "FATE_SURVIVED", ["spawnCount"] = population.SpawnCount,
                ["age"] = Math.Max(population.SpawnCount - agent.Document.Number("serial"), 0),
            };
            if (agent.Document.Get("level") is double level) scored["level"] = level;
            if (suspended.ContainsKey(agent.Id)) scored["isSaved"] = true;
            Outbox.Add("agent", scored);
        }

        public void Clear(bool areScored)
        {
            foreach (Agent agent in Agents.ToArray())
                Report(agent, areScored && agent.Totals.Count > 0 ? Fate.Survived : Fate.Unused);
        }

        public Document Suspend()
        {
            foreach (string id in Agents.Select(agent => agent.Id).Append(Encounter?.Id))
                if (id != null) suspended[id] = suspended.Flag(id);
            suspended = Document.Of(suspended.Skip(suspended.Count - MostSuspended));
            return InPlay;
        }

        public void Restore(Document saved)
        {
            Encounter = saved.Child("encounter").IsEmpty ? null : new Encounter(saved.Child("encounter"), context);
            Agents = saved.Children("agents").Take(MostInPlay).Select(each => new Agent(each, context)).ToList();
        }

        bool Counts(string id)
        {
            bool hasCounted = suspended.Flag(id);
            if (suspended.ContainsKey(id)) suspended[id] = true;
            return !hasCounted;
        }

        double ShareOf(Document species) => !plan.Adapts ? 0 : species.Text("follows") == "ally" ? 1 : Director.EvolutionShare;

        Document Levels()
        {
            if (Encounter == null) return plan.Director.IsEmpty ? new Document() : Director.Choose(new Document());
            return plan.Director.IsEmpty && !Director.SetsOpponentLevel(Encounter.Brief) ? new Document() : Encounter.Document;
        }

        static Document Express(Document species, Document genes, double? level)
        {
            var traits = new Document();
            foreach (Document trait in species.Children("traits"))
                if (trait.Items<string>("choices").Count == 0)
                    traits[trait.Text("name")] = Plan.ValueOf(trait, genes.Number(trait.Text("name"), 0.5), level);
            return traits;
        }
    }
}
