using System;

namespace Evenmatch
{
    public static class OwnedEncounters
    {
        /// <summary>
        /// Calls back once, in a later frame. If the owner is destroyed first, there is no
        /// callback, and no encounter. The owner may be null, for a callback that is safe at any time.
        /// </summary>
        public static void BeginEncounter(
            this GameClient client, UnityEngine.Object owner, Action<Encounter> onReady, Brief brief = null)
        {
            // Only Unity's own operator, chosen by this static type, sees that an object is destroyed.
            client?.BeginEncounter(onReady, brief, () => ReferenceEquals(owner, null) || owner != null);
        }
    }
}
