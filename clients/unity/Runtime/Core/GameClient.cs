using System;
using System.Collections.Generic;

namespace Evenmatch
{
    // This core is a port of clients/python/evenmatch_client/game, whose comments give the reasons.

    /// <summary>One player's client. It never waits for the service, and plays on without it. Use it from one thread.</summary>
    public sealed class GameClient : IDisposable
    {
        const double SaveIntervalSeconds = 5;
        const int SuspendedFormat = 1;

        // An encounter that has been asked for, and is not ready.
        sealed class Waiting
        {
            public Document Brief;
            public double Deadline;
            public Action<Encounter> OnReady;
            public Func<bool> IsAlive;
        }

        readonly Context context;
        readonly Link link;
        readonly Saving saving;
        Play play;
        Waiting waiting;
        double saveAt = SaveIntervalSeconds;

        /// <summary>In Unity, use EvenmatchHost instead. With no storage, nothing is saved. `clock` gives Unix time.</summary>
        public GameClient(
            Settings settings, IStorage storage, ITransport transport, Action<string> log, Func<double> clock = null)
        {
            context = new Context(settings, log, clock);
            link = new Link(transport, context);
            saving = new Saving(storage, context);
            Document saved = saving.Load();
            if (link.IsAnonymous && saved.Text("playerKey") != "")
            {
                link.Player = saved.Text("player");
                link.PlayerKey = saved.Text("playerKey");
            }
            else if (saved.Text("player") != Player) saved = new Document();
            if (saved.Text("fallbackVersion") == context.Plan.FallbackVersion) context.Plan.Follow(saved);
            play = new Play(saved, context);
        }

        /// <summary>Empty until an anonymous player's first sign-in. Show it where support can ask for it.</summary>
        public string Player => link.Player;

        public bool IsOffline => link.IsOffline;
        public bool IsClosed { get; private set; }

        /// <summary>The token from your back end was refused: fetch another, and call SetKey.</summary>
        public bool NeedsKey => link.NeedsKey;

        /// <summary>The one that is ready and has not ended, even if an earlier run began it, or null.</summary>
        public Encounter Encounter => play.Encounter;

        /// <summary>A new list of those in play, oldest first. After a load, match them to your enemies by id.</summary>
        public List<Agent> Agents => new List<Agent>(play.Agents);

        public void SetKey(string key) => link.SetKey(key);

        /// <summary>This player's consent to be that one's teammate. It is empty until it has come.</summary>
        public string TicketFor(string holder) => link.TicketFor(holder ?? "");

        /// <summary>Returns at once, and never returns null.</summary>
        public Agent NextAgent(string species) => play.NextAgent(species ?? "");

        /// <summary>Spends the budget on a mix of the species that have a cost, at once.</summary>
        public List<Agent> NextWave(float budget) => play.NextWave(Numbers.Widen(budget) ?? 0);

        /// <summary>Closes the agent with its stats. Only an agent's first report counts.</summary>
        public void Report(Agent agent, Fate fate = Fate.Died)
        {
            if (agent != null && fate >= Fate.Died && fate <= Fate.Unused) play.Report(agent, fate);
        }

        /// <summary>
        /// Calls back once, from Tick, after one round trip on a kept connection. An encounter that is still open
        /// ends as a quit. If `isAlive` turns false first, there is no callback.
        /// </summary>
        public void BeginEncounter(Action<Encounter> onReady, Brief brief = null, Func<bool> isAlive = null)
        {
            if (IsClosed)
            {
                context.LogOnce("closed", "the client is closed, so BeginEncounter does nothing.");
                return;
            }
            play.Abandon();
            waiting = new Waiting { Brief = (brief ?? new Brief()).Write(), OnReady = onReady, IsAlive = isAlive };
            waiting.Deadline = link.Now + context.Settings.WaitSeconds;
            link.Hurry();
        }

        /// <summary>Also reports every agent in play. One that was not ready yet is only dropped.</summary>
        public void EndEncounter(Result result, float? margin = null, bool assisted = false, double? score = null)
        {
            waiting = null;
            if (Encounter == null) return;
            play.Clear(play.Count(result, result == Result.Scored ? score : Numbers.Widen(margin), assisted));
            link.IsUrgent = true;
            Save();
        }

        /// <summary>
        /// Ends one slice of endless play, and returns the next at once. Agents stay in play. The next
        /// has the same brief unless you give another.
        /// </summary>
        public Encounter Checkpoint(double score, Brief brief = null)
        {
            if (Encounter == null)
            {
                context.LogOnce("checkpoint", "a checkpoint needs an encounter that is ready.");
                return null;
            }
            Document next = brief?.Write() ?? Encounter.Brief;
            play.Count(Result.Scored, score);
            link.IsUrgent = true;
            play.Begin(next, new Document());
            Save();
            return Encounter;
        }

        /// <summary>The encounter and its agents as text, for a save slot. Play may go on.</summary>
        public string Suspend()
        {
            Document suspended = play.Suspend().With("format_version", SuspendedFormat).With("game", context.Settings.Game);
            Save();
            return JsonWriter.Text(suspended);
        }

        /// <summary>Puts back what Suspend gave. However often it is loaded, it counts once.</summary>
        public Encounter Resume(string suspended)
        {
            Document document = Document.Parse(suspended);
            if (document.Number("format_version") != SuspendedFormat || document.Text("game") != context.Settings.Game)
            {
                context.LogOnce("resume", "to resume needs a text that Suspend gave, in this game.");
                return null;
            }
            waiting = null;
            play.Abandon();
            play.Restore(document);
            play.Suspend();
            Save();
            return Encounter;
        }

        /// <summary>Call it every frame, with real time that pausing and slow motion do not touch. EvenmatchHost does.</summary>
        public void Tick(double nowSeconds)
        {
            if (waiting?.IsAlive != null && !waiting.IsAlive()) waiting = null;
            if (IsClosed) return;
            string player = Player;
            Document answer = link.Tick(nowSeconds), quoted = answer == null ? null : link.Take(play, answer, waiting?.Brief);
            if (player != "" && Player == "") // They were deleted, so what was saved of them goes too.
            {
                var counted = new Document { [Encounter?.Id ?? ""] = true };
                play = new Play(new Document { ["encounter"] = Encounter?.Document, ["suspended"] = counted }, context);
            }
            Waiting ready = waiting != null && (answer != null || CannotWait()) ? waiting : null;
            if (ready != null)
            {
                waiting = null;
                play.Begin(ready.Brief, quoted ?? new Document());
            }
            if (ready != null || player != Player || (context.IsUnsaved && link.Now >= saveAt)) Save();
            if (link.IsDue(play)) Send();
            // Last, so that the callback may do anything, even throw.
            ready?.OnReady?.Invoke(Encounter);
        }

        /// <summary>Saves now, and sends what is waiting. Call it when the game may be suspended.</summary>
        public void Flush()
        {
            if (IsClosed) return;
            if (context.IsUnsaved) Save();
            if (play.Outbox.Events.Count == 0 || IsOffline || link.MustSignIn) return;
            link.Hurry();
            if (link.CanSend) Send();
        }

        /// <summary>An open encounter stays open for the next run. What is not sent goes then, too.</summary>
        public void Close()
        {
            waiting = null;
            if (Encounter == null) play.Clear(areScored: true);
            Flush();
            IsClosed = true;
        }

        void IDisposable.Dispose() => Close();

        bool CannotWait()
        {
            bool isPausing = !link.IsCalling && !link.CanSend;
            return IsOffline || (isPausing && !context.Plan.Rules.IsEmpty) || link.Now >= waiting.Deadline;
        }

        // Saved first, or a kill would let an event be made again under another number.
        void Send()
        {
            if (context.IsUnsaved) Save();
            link.Send(play, waiting?.Brief ?? Encounter?.Brief);
        }

        void Save()
        {
            if (IsClosed) return;
            saveAt = link.Now + SaveIntervalSeconds;
            context.IsUnsaved = true;
            saving.Save(play.Saved.With(context.Plan.Saved).With(new Document
            {
                ["player"] = Player, ["playerKey"] = link.PlayerKey, ["fallbackVersion"] = context.Plan.FallbackVersion,
            }));
        }
    }
}
