using System;

namespace Evenmatch
{
    /// <summary>Park and Miller's generator, which gives the same draws in every client.</summary>
    internal sealed class Chance
    {
        const long Modulus = int.MaxValue;

        long state;

        /// <summary>A seed of 0 stands for any.</summary>
        public Chance(long seed = 0)
        {
            state = Math.Abs(seed != 0 ? seed : Guid.NewGuid().GetHashCode()) % (Modulus - 1) + 1;
            for (int turn = 0; turn < 3; turn++) Uniform();
        }

        public double Uniform() => (state = state * 48271 % Modulus) / (double)Modulus;

        public double Normal() => 2 * (Uniform() + Uniform() + Uniform() - 1.5);

        /// <summary>The place that a draw falls on, among `count` of the weights.</summary>
        public static int Pick(double[] weights, int start, int count, double draw)
        {
            double left = 0;
            for (int place = 0; place < count; place++) left += weights[start + place];
            left *= draw;
            for (int place = 0; place < count; place++)
                if ((left -= weights[start + place]) < 0) return place;
            return 0;
        }
    }
}
