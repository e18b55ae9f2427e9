using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Evenmatch
{
    /// <summary>A game has floats, and the client reckons in doubles.</summary>
    internal static class Numbers
    {
        public static bool IsFinite(double value) => Math.Abs(value) <= double.MaxValue;

        public static double Clip(double value, double least = 0, double most = 1) => Math.Min(Math.Max(value, least), most);

        public static double Square(double value) => value * value;

        /// <summary>Held to [0, 1]. What is not a finite number counts as unset.</summary>
        public static double? Fraction(double? value) =>
            value != null && IsFinite(value.Value) ? Clip(value.Value) : (double?)null;

        /// <summary>As it was typed: a plain cast would put 0.99f above a limit of 0.99.</summary>
        public static double? Widen(float? value)
        {
            if (value == null || !IsFinite(value.Value)) return null;
            return double.Parse(value.Value.ToString("R", CultureInfo.InvariantCulture), CultureInfo.InvariantCulture);
        }

        public static float Narrow(double value) => (float)Clip(value, float.MinValue, float.MaxValue);

        public static Dictionary<string, float> Narrow(Document values) =>
            values.Keys.ToDictionary(name => name, name => Narrow(values.Number(name)));

        public static int Round(double value) => (int)Math.Round(Clip(value, int.MinValue, int.MaxValue));

        /// <summary>That share of the way along evenly spaced points.</summary>
        public static double Between(List<double> points, double share)
        {
            if (points.Count < 2) return share;
            double place = Clip(share) * (points.Count - 1);
            int index = place > 0 ? Math.Min((int)place, points.Count - 2) : 0;
            return points[index] * (index + 1 - place) + points[index + 1] * (place - index);
        }

        /// <summary>The inverse of Between.</summary>
        public static double ShareOf(List<double> points, double value)
        {
            if (points.Count < 2) return Clip(value);
            return points.Zip(points.Skip(1), (start, end) => end != start ? Clip((value - start) / (end - start)) : 0).Average();
        }

        /// <summary>The first of equals, or null if there are none.</summary>
        public static T Least<T>(this IEnumerable<T> items, Func<T, double> measure) => items.OrderBy(measure).FirstOrDefault();
    }
}
