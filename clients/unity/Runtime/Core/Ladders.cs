using System;
using System.Collections.Generic;
using System.Linq;

namespace Evenmatch
{
    /// <summary>One step of a ladder of brains, from the weakest, at index 0.</summary>
    public sealed class Rung
    {
        internal readonly string Axis;
        internal readonly double Level;
        internal readonly byte[] Saved;
        readonly Document rung;

        internal Rung(Document row)
        {
            Axis = row.Text("axis");
            Level = Numbers.Clip(row.Number("level"));
            Saved = JsonWriter.Bytes(row);
            rung = row.Child("rung");
            Brain = new Brain(row.Child("brain"));
        }

        public int Index => (int)rung.Number("index");
        public int RungCount => (int)rung.Number("rungCount");
        public string Name => rung.Text("name");
        public string BrainId => rung.Text("brainId");
        public Brain Brain { get; }
    }

    /// <summary>The rungs that the device can play: those that the service has sent, and the fallback file's.</summary>
    internal sealed class Ladders
    {
        const int MostKept = 32, MostKeptBytes = 200000;

        readonly Plan plan;
        readonly List<Rung> shipped, kept;

        public Ladders(Plan plan, Document saved)
        {
            this.plan = plan;
            shipped = Read(plan.Fallback);
            kept = Read(saved);
        }

        public IEnumerable<byte[]> Saved => kept.Select(rung => rung.Saved);

        public void Follow(Document answer) => kept.AddRange(Read(answer));

        public List<string> Trim()
        {
            while (kept.Count > MostKept || (kept.Count > 2 && Saved.Sum(json => json.Length) > MostKeptBytes)) kept.RemoveAt(0);
            return kept.ConvertAll(rung => rung.BrainId);
        }

        public Rung Nearest(string axis, double level, double low = 0, double high = 1)
        {
            List<string> inUse = plan.Director.Items<string>("brainIds");
            return Enumerable.Reverse(kept).Concat(shipped)
                .Where(rung => rung.Axis == axis && (plan.Rules.Text("version") == "" || inUse.Contains(rung.BrainId)))
                .Least(rung => Math.Abs(rung.Level - level) + (low <= rung.Level && rung.Level <= high ? 0 : 1));
        }

        static List<Rung> Read(Document holder) =>
            holder.Children("rungs").Select(row => new Rung(row)).Where(rung => rung.Brain.IsSound).ToList();
    }
}
