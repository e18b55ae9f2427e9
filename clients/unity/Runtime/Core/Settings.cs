using System;
using System.Linq;

namespace Evenmatch
{
    /// <summary>How a game sets up its client. The client takes a copy.</summary>
    public sealed class Settings
    {
        public const string DefaultUrl = "http://127.0.0.1:7611";
        public const int DefaultPoolSize = 16;
        public const float DefaultWaitSeconds = 3;
        public const float DefaultTimeoutSeconds = 10;

        /// <summary>The name in the game file.</summary>
        public string Game { get; set; } = "";

        /// <summary>The service's HTTP port. Leave it empty to play from the fallback file, with no service.</summary>
        public string Url { get; set; } = DefaultUrl;

        /// <summary>A public key, or a token for Player. A service with no admin key needs none.</summary>
        public string Key { get; set; } = "";

        /// <summary>Leave it empty to sign in an anonymous player.</summary>
        public string Player { get; set; } = "";

        /// <summary>Those to prefetch. Leave it empty for up to 16 that the fallback or the service names.</summary>
        public string[] Species { get; set; } = new string[0];

        /// <summary>The service's agents to keep ready for each species. Past them, the device breeds its own.</summary>
        public int PoolSize { get; set; } = DefaultPoolSize;

        /// <summary>The longest that an encounter waits for the service.</summary>
        public float WaitSeconds { get; set; } = DefaultWaitSeconds;

        /// <summary>Of one request.</summary>
        public float TimeoutSeconds { get; set; } = DefaultTimeoutSeconds;

        /// <summary>The text of the file that `evenmatch fallback` wrote.</summary>
        public string Fallback { get; set; } = "";

        /// <summary>Unless it is 0, the device breeds the same agents after the same calls.</summary>
        public int Seed { get; set; }

        /// <summary>Why no call can succeed, or null.</summary>
        internal string Problem()
        {
            if (Game == "")
                return "no game is set. Name it in Assets/Resources/EvenmatchSettings.asset (Create > Evenmatch Settings)";
            if (Url == "") return Fallback == "" ? "there is neither a URL nor a fallback file" : null;
            bool isWeb = Uri.TryCreate(Url, UriKind.Absolute, out Uri url) && (url.Scheme == "http" || url.Scheme == "https");
            return isWeb ? null : $"the URL {Context.Quote(Url)} is not like {DefaultUrl} or https://HOST";
        }

        internal Settings Checked(Context context) => new Settings
        {
            Game = Game ?? "",
            Url = (Url ?? "").Trim().TrimEnd('/'),
            Key = Key ?? "",
            Player = Player ?? "",
            Species = (Species ?? new string[0]).Where(name => !string.IsNullOrEmpty(name)).ToArray(),
            PoolSize = (int)Math.Min(AtLeast(1, nameof(PoolSize), PoolSize, DefaultPoolSize, context), Population.LargestPool),
            WaitSeconds = AtLeast(0, nameof(WaitSeconds), WaitSeconds, DefaultWaitSeconds, context),
            TimeoutSeconds = AtLeast(0.1f, nameof(TimeoutSeconds), TimeoutSeconds, DefaultTimeoutSeconds, context),
            Fallback = Fallback ?? "",
            Seed = Seed,
        };

        static float AtLeast(float least, string name, float value, float usual, Context context)
        {
            if (Numbers.IsFinite(value) && value >= least) return value;
            context.LogOnce(name,
                FormattableString.Invariant($"`{name}` must be a number of at least {least}, so {usual} is used."));
            return usual;
        }
    }
}
