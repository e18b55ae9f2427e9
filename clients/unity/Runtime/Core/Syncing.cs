using System;
using System.Collections.Generic;
using System.Linq;

namespace Evenmatch
{
    /// <summary>When to call the service, what to ask of it, and what to do with its answer.</summary>
    internal sealed class Syncing
    {
        const int MostPools = 16, MostTickets = 15;
        const double LeastGapSeconds = 1, LongestGapSeconds = 120, TicketUseSeconds = 1800;

        public bool IsUrgent = true;
        readonly Play play;
        readonly Link link;
        readonly Context context;
        readonly Dictionary<string, (string Text, double MadeAt)> tickets = new Dictionary<string, (string, double)>();
        readonly List<string> holders = new List<string>();
        Document sent = new Document();
        bool isQuoteWanted;
        double sentNumber, sentAt;

        public Syncing(Play play, Link link, Context context)
        {
            this.play = play;
            this.link = link;
            this.context = context;
            string[] listed = context.Settings.Species;
            foreach (string species in listed.Length > 0 ? listed : context.Plan.Species.Keys.Take(MostPools))
                play.PopulationOf(species).WantedCount = 1;
        }

        public bool IsDue()
        {
            if (!link.CanSend) return false;
            int eventCount = play.Outbox.Events.Count;
            if (IsUrgent || eventCount >= Outbox.BatchSize / 2) return true;
            bool isSoon = holders.Count > 0 || (eventCount > 0 && play.Encounter == null);
            foreach (Population each in play.Populations.Values)
                isSoon |= each.WantedCount > 0 && 4 * each.Pool.Count < context.Settings.PoolSize;
            return (isSoon || eventCount > 0) && link.Now - sentAt >= (isSoon ? LeastGapSeconds : LongestGapSeconds);
        }

        public void HurryEncounter()
        {
            IsUrgent = true;
            isQuoteWanted = false;
            link.Hurry();
        }

        public string TicketFor(string holder)
        {
            if (tickets.TryGetValue(holder, out var ticket) && context.Clock() - ticket.MadeAt < TicketUseSeconds)
                return ticket.Text;
            if (!holders.Contains(holder)) holders.Add(holder);
            if (holders.Count > MostTickets) holders.RemoveAt(0);
            return "";
        }

        public void Send(Document brief)
        {
            Settings settings = context.Settings;
            var events = link.MustSignIn ? new List<KeyValuePair<double, byte[]>>() : play.Outbox.Batch();
            var counts = new Document();
            foreach (var each in play.Populations.Where(population => population.Value.WantedCount > 0).Take(MostPools))
                counts[each.Key] = Numbers.Clip(each.Value.WantedCount, settings.PoolSize, Population.LargestPool);
            sent = new Document
            {
                ["device"] = play.Outbox.Device,
                ["rulesVersion"] = context.Plan.Source == Source.Saved ? context.Plan.Rules.Text("version") : "",
                ["genomeCounts"] = counts,
                ["otherGenomeCount"] = settings.Species.Length > 0 ? 0 : settings.PoolSize,
                ["brainIds"] = play.Ladders.Trim(),
                ["ticketHolders"] = holders.ToList(),
            }.With("brief", brief ?? (link.MustSignIn ? new Document() : null));
            IsUrgent = false;
            isQuoteWanted = true;
            sentNumber = events.LastOrDefault().Key;
            sentAt = link.Now;
            link.Send(sent, events.ConvertAll(each => each.Value));
        }

        /// <summary>Returns the levels that it quotes, if any.</summary>
        public Document Take(Document answer)
        {
            Document notices = answer.Child("notices"), pools = answer.Child("pools"), given = answer.Child("tickets");
            play.Outbox.Acknowledge(Math.Min(answer.Number("acknowledged"), sentNumber));
            foreach (string topic in notices.Keys) context.LogOnce(topic, notices.Text(topic));
            if (!answer.Child("rules").IsEmpty)
                foreach (Population population in play.Populations.Values) population.Pool.Clear();
            context.Plan.Follow(answer);
            play.Ladders.Follow(answer);
            foreach (string species in sent.Child("genomeCounts").With(pools).Keys)
                play.PopulationOf(species).Refill(pools.Child(species));
            foreach (string holder in given.Keys) tickets[holder] = (given.Text(holder), context.Clock());
            holders.RemoveAll(sent.Items<string>("ticketHolders").Contains);
            bool isCurrent = !play.Outbox.HasResult;
            IsUrgent |= !isCurrent;
            play.Director.Follow(answer, sent.Child("brief").Text("content"), isCurrent);
            context.IsUnsaved = true;
            return isCurrent && isQuoteWanted ? answer.Child("levels") : null;
        }
    }
}
