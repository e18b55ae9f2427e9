using System;
using System.Collections.Generic;
using System.Linq;

namespace Evenmatch
{
    /// <summary>What has happened, as JSON by number, kept until the service has acknowledged it.</summary>
    internal sealed class Outbox
    {
        public const int BatchSize = 128;
        const int MostEvents = 8192, BatchBytes = 40000, BatchRuns = 8;

        public readonly LinkedList<Event> Events = new LinkedList<Event>();
        public readonly string Device;
        public double LastNumber;
        readonly Context context;
        readonly Queue<LinkedListNode<Event>> agents = new Queue<LinkedListNode<Event>>();
        // A saved state may be copied to a second machine, so each run's events count apart.
        readonly string run = NewName();
        int byteCount;
        double sentNumber;

        public Outbox(Document saved, Context context)
        {
            this.context = context;
            Device = saved.Text("device") != "" ? saved.Text("device") : NewName();
            LastNumber = saved.Number("lastNumber");
            saved.Children("outbox").ForEach(Keep);
        }

        public bool HasResult => Events.Count > agents.Count;

        public string NewId() => run + "." + (long)NextNumber();

        public void Add(string kind, Document fields)
        {
            if (context.Settings.Url != "") Keep(new Document { ["number"] = NextNumber(), ["run"] = run, [kind] = fields });
        }

        public List<byte[]> Batch()
        {
            var oldest = new List<byte[]>();
            var runs = new HashSet<string>();
            int size = 0;
            foreach (Event each in Events.Take(BatchSize))
            {
                runs.Add(each.Run);
                if ((size += each.Json.Length) > BatchBytes || runs.Count > BatchRuns) break;
                oldest.Add(each.Json);
                sentNumber = each.Number;
            }
            return oldest;
        }

        public void Acknowledge(double number)
        {
            while (Events.First?.Value.Number <= Math.Min(number, sentNumber)) Drop(Events.First);
        }

        static string NewName() => Guid.NewGuid().ToString("N").Substring(0, 8);

        double NextNumber() => LastNumber = Math.Max(LastNumber + 1, Math.Floor(1000 * context.Clock()));

        void Keep(Document document)
        {
            var kept = new Event { Number = document.Number("number"), Run = document.Text("run"), Json = JsonWriter.Bytes(document) };
            if (kept.Json.Length > BatchBytes)
            {
                context.LogOnce("large event", "an event is too large to send, and is dropped. Shorten its names or stats.");
                return;
            }
            Events.AddLast(kept);
            if (document.ContainsKey("agent")) agents.Enqueue(Events.Last);
            LastNumber = Math.Max(LastNumber, kept.Number);
            byteCount += kept.Json.Length;
            while (Events.Count > MostEvents || byteCount > context.MostUnsentBytes)
                Drop(agents.Count > 0 ? agents.Peek() : Events.First);
        }

        void Drop(LinkedListNode<Event> oldest)
        {
            if (agents.Count > 0 && agents.Peek() == oldest) agents.Dequeue();
            byteCount -= oldest.Value.Json.Length;
            Events.Remove(oldest);
        }

        internal struct Event
        {
            public double Number;
            public string Run;
            public byte[] Json;
        }
    }
}
