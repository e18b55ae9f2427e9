using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Evenmatch
{
    /// <summary>Makes the Sync call, one at a time: as whom, when, what it asks, and what its answer or failure means.</summary>
    internal sealed class Link
    {
        const double FirstPauseSeconds = 0.25, LongestPauseSeconds = 30, LongestRetryAfterSeconds = 600;
        const double LongestTickSeconds = 1, RenewAfter = 0.8;
        const int OfflineAfterFailures = 2, LargestSignInBytes = 4096, MostTickets = 15;
        const double LeastGapSeconds = 1, LongestGapSeconds = 120, TicketUseSeconds = 1800;
        const string PublicKeyPrefix = "em_public_", TokenPrefix = "eyJ", PlaysOn = "The game plays on without the service.";
        static readonly int[] MistakeStatuses = { 400, 401, 403, 404 };

        sealed class Call
        {
            public bool IsSignIn;
            // A transport may set it from any thread.
            public volatile Response Response;
        }

        public readonly bool IsAnonymous;
        public string Player, PlayerKey = "";
        public bool NeedsKey, IsUrgent = true;
        public double Now;
        readonly Context context;
        readonly Settings settings;
        readonly ITransport transport;
        readonly Chance jitter = new Chance();
        readonly Dictionary<string, (string Text, double MadeAt)> tickets = new Dictionary<string, (string, double)>();
        readonly List<string> holders = new List<string>();
        Document sent = new Document();
        string key, token = "";
        bool isUsable;
        Call call;
        int failureCount;
        double? lastTick;
        double renewAt, retryAt, heldUntil, sentAt;

        public Link(ITransport transport, Context context)
        {
            this.transport = transport;
            this.context = context;
            settings = context.Settings;
            SetKey(settings.Key);
            IsAnonymous = settings.Player == "" || KeyStartsWith(PublicKeyPrefix);
            if (IsAnonymous && settings.Player != "")
                context.LogOnce("player", "a public key signs in its own player, so `player` is ignored.");
            Player = IsAnonymous ? "" : settings.Player;
        }

        public bool IsOffline => !isUsable || failureCount >= OfflineAfterFailures;
        public bool MustSignIn => IsAnonymous && context.Clock() >= renewAt;
        public bool IsCalling => call != null;
        public bool CanSend => isUsable && call == null && Now >= retryAt;

        public bool IsDue(Play play)
        {
            if (!CanSend) return false;
            int eventCount = play.Outbox.Events.Count;
            if (IsUrgent || eventCount >= Outbox.BatchSize / 2) return true;
            bool isSoon = holders.Count > 0 || (eventCount > 0 && play.Encounter == null);
            foreach (Population each in play.Populations.Values)
                isSoon |= each.WantedCount > 0 && 4 * each.Pool.Count < settings.PoolSize;
            return (isSoon || eventCount > 0) && Now - sentAt >= (isSoon ? LeastGapSeconds : LongestGapSeconds);
        }

        public string TicketFor(string holder)
        {
            if (tickets.TryGetValue(holder, out var ticket) && context.Clock() - ticket.MadeAt < TicketUseSeconds)
                return ticket.Text;
            if (!holders.Contains(holder)) holders.Add(holder);
            if (holders.Count > MostTickets) holders.RemoveAt(0);
            return "";
        }

        public void SetKey(string newKey)
        {
            key = (newKey ?? "").Trim();
            NeedsKey = false;
            if (!IsAnonymous) call = null;
            heldUntil = retryAt = 0;
            IsUrgent = true;
            string problem = key.Any(letter => letter < ' ' || letter > '~')
                ? "the key has a line break or another character that no key has"
                : settings.Problem();
            if (problem != null) context.LogOnce("settings", $"{problem}. {PlaysOn}");
            isUsable = problem == null && settings.Url != "" && transport != null;
        }

        public void Hurry()
        {
            retryAt = heldUntil;
            IsUrgent = true;
            if (Player != "" && !IsOffline) call = null;
        }

        public void Send(Play play, Document brief)
        {
            Call made = call = new Call { IsSignIn = MustSignIn };
            var counts = new Document();
            foreach (var each in play.Populations.Where(pair => pair.Value.WantedCount > 0).Take(Population.MostPools))
                counts[each.Key] = Numbers.Clip(each.Value.WantedCount, settings.PoolSize, Population.LargestPool);
            sent = new Document
            {
                ["game"] = settings.Game, ["player"] = Player, ["nowS"] = context.Clock(),
                ["device"] = play.Outbox.Device,
                ["rulesVersion"] = context.Plan.Source == Source.Saved ? context.Plan.Rules.Text("version") : "",
                ["genomeCounts"] = counts,
                ["otherGenomeCount"] = settings.Species.Length > 0 ? 0 : settings.PoolSize,
                ["brainIds"] = context.Plan.TrimRungs(),
                ["ticketHolders"] = holders.ToList(),
            }.With("brief", brief ?? (made.IsSignIn ? new Document() : null));
            IsUrgent = true;
            sentAt = Now;
            var game = new Document { ["game"] = settings.Game };
            string body = JsonWriter.Text(made.IsSignIn ? game.With("sync", sent) : sent.With("events", play.Outbox.Batch()));
            if (made.IsSignIn && body.Length > LargestSignInBytes) body = JsonWriter.Text(game);
            string bearer = !made.IsSignIn && IsAnonymous ? token : PlayerKey != "" ? PlayerKey : key;
            var headers = new Dictionary<string, string> { ["Content-Type"] = "application/json" };
            if (bearer != "") headers["Authorization"] = "Bearer " + bearer;
            string url = $"{settings.Url}/evenmatch.v1.{(made.IsSignIn ? "AccessService/SignIn" : "SyncService/Sync")}";
            try
            {
                var post = new Request { Url = url, Headers = headers, Body = body, TimeoutSeconds = settings.TimeoutSeconds };
                transport.Send(post, response => made.Response = response);
            }
            catch (Exception error)
            {
                made.Response = new Response(0, error.Message);
            }
        }

        /// <summary>The answer, if one has just come.</summary>
        public Document Tick(double nowSeconds)
        {
            if (Numbers.IsFinite(nowSeconds))
            {
                Now += Numbers.Clip(nowSeconds - (lastTick ?? nowSeconds), 0, LongestTickSeconds);
                lastTick = nowSeconds;
            }
            Call ended = call;
            if (ended == null || (ended.Response == null && Now < sentAt + settings.TimeoutSeconds)) return null;
            call = null;
            Response response = ended.Response
                ?? new Response(0, FormattableString.Invariant($"timed out after {settings.TimeoutSeconds} s"));
            Document document = Document.Parse(response.Body);
            if (response.Status == 200 && document.ContainsKey(ended.IsSignIn ? "token" : "acknowledged"))
                return Succeed(document, ended.IsSignIn);
            Fail(response, document, ended.IsSignIn);
            return null;
        }

        /// <summary>Returns the levels that it quotes for the brief that is waiting, if any.</summary>
        public Document Take(Play play, Document answer, Document waiting)
        {
            Document notices = answer.Child("notices"), pools = answer.Child("pools"), given = answer.Child("tickets");
            play.Outbox.Acknowledge(answer.Number("acknowledged"));
            foreach (string topic in notices.Keys) context.LogOnce(topic, notices.Text(topic));
            context.Plan.Follow(answer);
            string[] edited = answer.Child("rules").IsEmpty ? new string[0] : play.Populations.Keys.ToArray();
            foreach (string species in sent.Child("genomeCounts").With(pools).Keys.Union(edited))
                play.PopulationOf(species).Refill(pools.Child(species));
            foreach (string holder in given.Keys) tickets[holder] = (given.Text(holder), context.Clock());
            holders.RemoveAll(sent.Items<string>("ticketHolders").Contains);
            bool isCurrent = !play.Outbox.HasResult;
            IsUrgent = !isCurrent || (waiting != null && waiting != sent.Get("brief"));
            play.Director.Follow(answer, sent.Child("brief").Text("content"), isCurrent);
            context.IsUnsaved = true;
            return IsUrgent ? null : answer.Child("levels");
        }

        Document Succeed(Document answer, bool isSignIn)
        {
            failureCount = 0;
            NeedsKey = false;
            context.Forget("outage");
            if (key != "" && !KeyStartsWith(PublicKeyPrefix) && !KeyStartsWith(TokenPrefix))
                context.LogOnce("admin key", "the key is not a public key or a token. Never ship the admin key in a game.");
            if (!isSignIn) return answer;
            Player = answer.Text("player");
            PlayerKey = answer.Text("playerKey");
            token = answer.Text("token");
            renewAt = context.Clock() + RenewAfter * Math.Max(answer.Number("lifetimeS"), 60);
            return answer.Child("sync").Or(null);
        }

        void Fail(Response response, Document error, bool isSignIn)
        {
            string reason = error.Children("details").FirstOrDefault()?.Child("debug").Text("reason") ?? "";
            double pause = Math.Min(FirstPauseSeconds * (1 << Math.Min(failureCount++, 10)), LongestPauseSeconds);
            if (reason == "PLAYER_KEY_UNKNOWN" && PlayerKey != "")
            {
                Player = PlayerKey = "";
                tickets.Clear();
            }
            else if (response.Status == 401 && IsAnonymous && !isSignIn) renewAt = 0;
            else if (reason != "" && MistakeStatuses.Contains(response.Status))
            {
                NeedsKey = response.Status == 401 && !IsAnonymous;
                failureCount = Math.Max(failureCount, OfflineAfterFailures);
                heldUntil = After(LongestPauseSeconds, 0.5, 1);
            }
            if (ulong.TryParse(response.RetryAfter.Trim(), NumberStyles.None, CultureInfo.InvariantCulture, out ulong asked))
                heldUntil = After(Math.Min(asked, LongestRetryAfterSeconds), 1, 1.25);
            retryAt = Math.Max(After(pause, 0.5, 1), heldUntil);
            string problem = reason != "" ? $"{reason}: {error.Text("message").TrimEnd('.')}." : Silence(response);
            if (IsOffline) context.LogOnce("outage", $"{problem} {PlaysOn}");
        }

        string Silence(Response response)
        {
            if (response.Status != 0) return $"{settings.Url} answered HTTP {response.Status}, but not as Evenmatch does.";
            string cause = response.Body == "" ? "" : $" ({response.Body.Substring(0, Math.Min(response.Body.Length, 200))})";
            return $"no answer from {settings.Url}{cause}. Is the service running, and is that its HTTP port, " +
                "usually 7611, rather than its gRPC port?";
        }

        double After(double seconds, double least, double most) => Now + seconds * (least + (most - least) * jitter.Uniform());

        bool KeyStartsWith(string prefix) => key.StartsWith(prefix, StringComparison.Ordinal);
    }
}
