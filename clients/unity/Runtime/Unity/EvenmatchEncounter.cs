using UnityEngine;
using UnityEngine.Events;

namespace Evenmatch
{
    /// <summary>
    /// An encounter that is wired up in the Inspector, for EvenmatchHost.Client. Disabling it, or
    /// leaving its scene, leaves the encounter open: it is a quit only once another begins.
    /// </summary>
    [AddComponentMenu("Evenmatch/Evenmatch Encounter")]
    public sealed class EvenmatchEncounter : MonoBehaviour
    {
        [Tooltip("The map, boss or mode.")]
        public string content = "";

        [Tooltip("Otherwise, call Begin or Continue.")]
        public bool beginOnStart = true;

        [Tooltip("On start, take up an open encounter of this content, as after a load. Turn it off if coming back is a new try.")]
        public bool continueIfOpen = true;

        [Tooltip("Spawn the enemies from here.")]
        public UnityEvent<Encounter> onReady = new UnityEvent<Encounter>();

        GameClient client;
        Encounter encounter;
        // Raised to disown an encounter that is not ready yet.
        int round;

        /// <summary>For teammates, conditions and levels. Its content is set from the field.</summary>
        public Brief Brief { get; } = new Brief();

        /// <summary>Null unless this component's own encounter is being played.</summary>
        public Encounter Encounter => client?.Encounter == encounter ? encounter : null;

        public void Begin()
        {
            int own = ++round;
            Brief.Content = content;
            client = EvenmatchHost.Client;
            client.BeginEncounter(ready => onReady.Invoke(encounter = ready), Brief, () => this != null && round == own);
        }

        /// <summary>Takes up the open encounter at once if it is of this content, and otherwise begins one.</summary>
        public void Continue()
        {
            client = EvenmatchHost.Client;
            if (client.Encounter?.Content == (content ?? "")) onReady.Invoke(encounter = client.Encounter);
            else Begin();
        }

        public void Win() => End(Result.Won);

        public void Lose() => End(Result.Lost);

        public void Quit() => End(Result.Quit);

        public void Score(float score) => End(Result.Scored, score: score);

        public void End(Result result, float? margin = null, bool assisted = false, double? score = null)
        {
            round++;
            if (Encounter != null) client.EndEncounter(result, margin, assisted, score);
        }

        /// <summary>Ends one slice of endless play, and begins the next. It does not call On Ready.</summary>
        public void Checkpoint(float score)
        {
            Brief.Content = content;
            if (Encounter != null) encounter = client.Checkpoint(score, Brief);
        }

        void Start()
        {
            if (beginOnStart && continueIfOpen) Continue();
            else if (beginOnStart) Begin();
        }

        void OnDisable() => round++;
    }
}
