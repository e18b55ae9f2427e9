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

    /// <summary>A Markov network. It holds no state, so any number of agents can share it.</summary>
    public sealed class Brain
    {
        const int StateBits = 32, MostMotors = 16, MostWires = 4;

        readonly List<(int[] Inputs, int[] Outputs, double[] Weights)> gates = new List<(int[], int[], double[])>();
        readonly double skipChance;

        internal Brain(Document brain)
        {
            SensorCount = (int)brain.Number("sensorCount");
            MotorCount = (int)brain.Number("motorCount");
            skipChance = brain.Number("skipChance");
            foreach (Document gate in brain.Children("gates"))
                gates.Add((Wires(gate, "inputs"), Wires(gate, "outputs"), gate.Items<double>("weights").ToArray()));
        }

        public int SensorCount { get; }
        public int MotorCount { get; }

        internal bool IsSound =>
            MotorCount >= 1 && MotorCount <= MostMotors && SensorCount >= 0 && SensorCount <= StateBits - MotorCount
            && gates.All(gate => Fit(gate.Inputs) && Fit(gate.Outputs)
                && gate.Weights.Length == 1 << gate.Inputs.Length + gate.Outputs.Length);

        /// <summary>
        /// Gives an agent's action, and advances its state, which starts at 0. Sensor n is bit n of
        /// `sensors`. `draw` gives numbers in [0, 1), as NextDouble does.
        /// </summary>
        public int Step(ref uint state, uint sensors, Func<double> draw)
        {
            uint mask = (1u << SensorCount) - 1, old = state & ~mask | sensors & mask;
            state = 0;
            foreach (var gate in gates)
            {
                int row = 0, width = 1 << gate.Outputs.Length;
                foreach (int bit in gate.Inputs) row = row << 1 | (int)(old >> bit & 1);
                int column = Chance.Pick(gate.Weights, row * width, width, draw());
                for (int place = 0; place < gate.Outputs.Length; place++)
                    state |= (uint)(column >> place & 1) << gate.Outputs[place];
            }
            return draw() < skipChance ? 0 : (int)(state >> StateBits - MotorCount);
        }

        static int[] Wires(Document gate, string key) => gate.Items<double>(key).Select(each => (int)each).ToArray();

        static bool Fit(int[] wires) =>
            wires.Length >= 1 && wires.Length <= MostWires && wires.All(bit => bit >= 0 && bit < StateBits);
    }
}
