using UnityEngine;

namespace Evenmatch
{
    /// <summary>The project's settings. Keep the asset in a Resources folder, under its default name.</summary>
    [CreateAssetMenu(fileName = AssetName, menuName = "Evenmatch Settings")]
    public sealed class EvenmatchSettings : ScriptableObject
    {
        const string AssetName = "EvenmatchSettings";

        [Tooltip("The name in the game file.")]
        public string game = "";

        [Tooltip("The service's HTTP port. Use https in a build that you ship. Leave it empty to play with no service.")]
        public string url = Settings.DefaultUrl;

        [Tooltip("From `evenmatch public-keys create`. Never the admin key: players can read this asset.")]
        public string publicKey = "";

        [Tooltip("The .json file from `evenmatch fallback`, for when there is no service, or it has never answered.")]
        public TextAsset fallback;

        [Tooltip("Those to prefetch. Leave it empty for up to 16 that the fallback or the service names.")]
        public string[] species = new string[0];

        [Tooltip("The service's agents to keep ready for each species. Past them, the device breeds its own.")]
        [Range(1, 256)]
        public int poolSize = Settings.DefaultPoolSize;

        [Tooltip("The longest that an encounter waits for the service.")]
        [Min(0)]
        public float waitSeconds = Settings.DefaultWaitSeconds;

        [Tooltip("Of one request.")]
        [Min(1)]
        public float timeoutSeconds = Settings.DefaultTimeoutSeconds;

        [Tooltip("Unless it is 0, the device breeds the same agents after the same calls.")]
        public int seed;

        /// <summary>A copy of the project's settings, which you may change. With no asset, it names no game.</summary>
        public static Settings Load()
        {
            var asset = Resources.Load<EvenmatchSettings>(AssetName);
            return asset != null ? asset.ToSettings() : new Settings();
        }

        public Settings ToSettings() => new Settings
        {
            Game = game,
            Url = url,
            Key = publicKey,
            // Not `?.`, which does not see that an asset is missing.
            Fallback = fallback != null ? fallback.text : "",
            Species = (string[])species?.Clone(),
            PoolSize = poolSize,
            WaitSeconds = waitSeconds,
            TimeoutSeconds = timeoutSeconds,
            Seed = seed,
        };
    }
}
