using System;
using System.Collections.Generic;
using System.Linq;
using static Evenmatch.Numbers;

namespace Evenmatch
{
    /// <summary>One species' agents: the service's while they last, and then those that the device breeds.</summary>
    internal sealed class Population
    {
        public const int MostPools = 16, LargestPool = 256;
        const int RecentScores = 10;
        const double GeneSd = 0.15, Step = 0.3, LeastOptionWeight = 0.01;

        public int SpawnCount, WantedCount;
        public double ScoreCount, ScoreTotal, Owed;
        public Queue<Document> Pool = new Queue<Document>();
        readonly Queue<double> recent;
        Document centre;

        public Population(Document saved)
        {
            centre = saved.Child("centre");
            recent = new Queue<double>(saved.Items<double>("recent").Take(RecentScores));
            SpawnCount = (int)Clip(saved.Number("spawnCount"), 0, 1e9);
            ScoreCount = saved.Number("scoreCount");
            ScoreTotal = saved.Number("scoreTotal");
            Owed = saved.Number("owed");
        }

        public Document Saved => new Document
        {
            ["centre"] = centre, ["recent"] = recent, ["spawnCount"] = SpawnCount,
            ["scoreCount"] = ScoreCount, ["scoreTotal"] = ScoreTotal, ["owed"] = Owed,
        };

        public void Refill(Document pool)
        {
            Pool = new Queue<Document>(pool.Children("genomes").Take(LargestPool));
            WantedCount = 0;
            centre = pool.Child("centre").Or(centre);
        }

        /// <summary>A genome that is `share` of the way from an authored one to a bred one.</summary>
        public Document Breed(Document species, double share, Chance chance)
        {
            List<Document> defaults = species.Children("authored"), traits = species.Children("traits");
            Document authored = defaults.Count > 0 ? defaults[SpawnCount % defaults.Count] : new Document();
            Document genes = new Document(), choices = new Document();
            foreach (Document trait in traits)
            {
                string name = trait.Text("name");
                List<string> options = trait.Items<string>("choices");
                if (options.Count > 0)
                {
                    double[] weights = options
                        .Select(each => Square(CentreOf(species, name + "=" + each)) + LeastOptionWeight).ToArray();
                    string option = options[Chance.Pick(weights, 0, weights.Length, chance.Uniform())];
                    choices[name] = chance.Uniform() < share ? option : authored.Child("choices").Text(name);
                }
                else genes[name] = Clip(CentreOf(species, name) + GeneSd * chance.Normal(), 1e-3);
            }
            var blended = new Document();
            foreach (Document trait in traits.FindAll(each => genes.ContainsKey(each.Text("name"))))
            {
                string name = trait.Text("name");
                double gene = genes.Number(name), group = trait.Number("tradeOff");
                if (group != 0)
                    gene /= traits.Sum(other => other.Number("tradeOff") == group ? genes.Number(other.Text("name")) : 0);
                gene = share * gene + (1 - share) * authored.Child("genes").Number(name);
                blended[name] = Math.Floor(gene * 1e6 + 0.5) / 1e6;
            }
            return new Document { ["genes"] = blended, ["choices"] = choices };
        }

        public void Learn(Document species, Agent agent)
        {
            double fitness = agent.Totals.Sum(stat => species.Child("fitness").Number(stat.Key) * stat.Value);
            if (!(Math.Abs(fitness) < 1e300)) return;
            ScoreCount++;
            ScoreTotal += fitness;
            double step = Step * recent.Sum(other => fitness.CompareTo(other)) / (recent.Count + 1);
            recent.Enqueue(fitness);
            if (recent.Count > RecentScores) recent.Dequeue();

            Document genes = agent.Genome.Child("genes"), choices = agent.Genome.Child("choices");
            foreach (string name in genes.Keys) Move(species, name, genes.Number(name), step);
            foreach (Document trait in species.Children("traits"))
                foreach (string option in trait.Items<string>("choices"))
                    Move(species, trait.Text("name") + "=" + option, option == choices.Text(trait.Text("name")) ? 1 : 0, step);
        }

        void Move(Document species, string key, double gene, double step)
        {
            double from = CentreOf(species, key);
            centre[key] = Clip(from + step * (gene - from));
        }

        double CentreOf(Document species, string key) => centre.Number(key, species.Child("centre").Number(key));
    }
}
