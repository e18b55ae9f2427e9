using System;
using System.Collections.Generic;
using System.Linq;
using Event = System.Collections.Generic.KeyValuePair<double, byte[]>;

namespace Evenmatch
{
    /// <summary>What has happened, as JSON by number, kept until the service has acknowledged it.</summary>
    internal sealed class Outbox
    {
        public const int BatchSize = 128;
        const int MostEvents = 8192, BatchBytes = 40000;

        public readonly LinkedList<Event> Events = new LinkedList<Event>();
        public string Device;
        public double LastNumber;
        readonly Context context;
        readonly Queue<LinkedListNode<Event>> agents = new Queue<LinkedListNode<Event>>();
        bool isInherited;
        int byteCount;
        double sentNumber;

        public Outbox(Document saved, Context context)
        {
            this.context = context;
            isInherited = saved.Text("device") != "";
            Device = isInherited ? saved.Text("device") : NewDevice();
            LastNumber = saved.Number("lastNumber");
            saved.Children("outbox").ForEach(Keep);
        }

        public bool HasResult => Events.Count > agents.Count;

        public string NewId() => Device + "." + (long)NextNumber();

        public void Add(string kind, Document fields)
        {
            if (isInherited && Events.Count == 0) Device = NewDevice();
            isInherited &= Events.Count > 0;
            if (context.Settings.Url != "") Keep(new Document { ["number"] = NextNumber(), [kind] = fields });
        }

        public List<byte[]> Batch()
        {
            int size = 0;
            List<Event> oldest = Events.Take(BatchSize).TakeWhile(each => (size += each.Value.Length) <= BatchBytes).ToList();
            sentNumber = oldest.LastOrDefault().Key;
            return oldest.ConvertAll(each => each.Value);
        }

        public void Acknowledge(double number)
        {
            while (Events.First?.Value.Key <= Math.Min(number, sentNumber)) Drop(Events.First);
        }

        static string NewDevice() => Guid.NewGuid().ToString("N").Substring(0, 8);

        double NextNumber() => LastNumber = Math.Max(LastNumber + 1, Math.Floor(1000 * context.Clock()));

        void Keep(Document document)
        {
            var kept = new Event(document.Number("number"), JsonWriter.Bytes(document));
            if (kept.Key <= 0 || kept.Value.Length > BatchBytes) return;
            Events.AddLast(kept);
            if (document.ContainsKey("agent")) agents.Enqueue(Events.Last);
            LastNumber = Math.Max(LastNumber, kept.Key);
            byteCount += kept.Value.Length;
            while (Events.Count > MostEvents || byteCount > context.MostUnsentBytes)
                Drop(agents.Count > 0 ? agents.Peek() : Events.First);
        }

        void Drop(LinkedListNode<Event> oldest)
        {
            if (agents.Count > 0 && agents.Peek() == oldest) agents.Dequeue();
            byteCount -= oldest.Value.Value.Length;
            Events.Remove(oldest);
        }
    }
}
