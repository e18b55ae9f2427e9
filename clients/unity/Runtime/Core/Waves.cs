using System;
using System.Collections.Generic;
using System.Linq;

namespace Evenmatch
{
    /// <summary>A species that a wave can afford.</summary>
    internal sealed class Offer
    {
        public string Species;
        public int Price;
        public double MaxShare, Weight, Share;
        public Population Population;

        /// <summary>Mean fitness for the price, if any is known.</summary>
        public double? Worth =>
            Population.ScoreCount > 1e-9 ? Population.ScoreTotal / Population.ScoreCount / Price : (double?)null;
    }

    /// <summary>Spends a budget on a mix of species.</summary>
    internal static class Waves
    {
        public const int LargestWave = 256;
        const int Sharpness = 12, FinestPrice = 25, MostDebt = 3;
        const double EvenPart = 1.0 / 3, ScoreDecay = 0.7;

        /// <summary>The species of each agent. `lean` is 0 for even shares, and 1 to favour the best fully.</summary>
        public static List<string> Spend(List<Offer> offers, int budget, double lean)
        {
            int cheapest = offers.Min(offer => offer.Price), slack = cheapest >= FinestPrice ? cheapest - 1 : 0;
            bool[] isReachable = Enumerable.Range(0, budget + 1).Select(total => total <= slack).ToArray();
            foreach (Offer offer in offers)
                for (int total = offer.Price; total <= budget; total++) isReachable[total] |= isReachable[total - offer.Price];
            int left = Array.LastIndexOf(isReachable, true);
            Weigh(offers, lean);
            Share(offers);
            foreach (Offer offer in offers)
            {
                Population population = offer.Population;
                population.Owed = Numbers.Clip(population.Owed, -MostDebt * budget, MostDebt * budget) + offer.Share * left;
                population.ScoreCount *= ScoreDecay;
                population.ScoreTotal *= ScoreDecay;
            }
            var wave = new List<string>();
            while (left > slack)
            {
                Offer chosen = offers.Where(offer => offer.Price <= left && isReachable[left - offer.Price])
                    .Least(offer => (offer.Price / 2.0 - offer.Population.Owed) / offer.Share);
                chosen.Population.Owed -= chosen.Price;
                left -= chosen.Price;
                wave.Add(chosen.Species);
            }
            double unspent = offers.Sum(offer => offer.Population.Owed);
            foreach (Offer offer in offers) offer.Population.Owed -= offer.Share * unspent;
            return wave;
        }

        static void Weigh(List<Offer> offers, double lean)
        {
            double[] known = offers.Select(offer => offer.Worth).OfType<double>().DefaultIfEmpty(0).ToArray();
            double best = known.Max(), scale = best != 0 ? Math.Abs(best) : known.Min() != 0 ? -known.Min() : 1;
            foreach (Offer offer in offers)
            {
                double gap = Math.Max(best - (offer.Worth ?? known.Average()), 0) / scale;
                offer.Weight = 1 - lean + lean * Math.Pow(1 + gap, -Sharpness) + 1e-9;
            }
        }

        static void Share(List<Offer> offers)
        {
            double allowed = Math.Min(offers.Sum(offer => offer.MaxShare), 1);
            foreach (Offer offer in offers) offer.Share = Math.Min(EvenPart / offers.Count, offer.MaxShare / allowed);
            for (int round = 0; round < offers.Count; round++)
            {
                List<Offer> unfilled = offers.FindAll(offer => offer.Share < offer.MaxShare / allowed);
                double left = 1 - offers.Sum(offer => offer.Share), total = unfilled.Sum(offer => offer.Weight);
                foreach (Offer offer in unfilled)
                    offer.Share = Math.Min(offer.Share + left * offer.Weight / total, offer.MaxShare / allowed);
            }
        }
    }
}
