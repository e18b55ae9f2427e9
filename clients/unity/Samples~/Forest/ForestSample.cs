using System.Collections.Generic;
using UnityEngine;

namespace Evenmatch.Samples
{
    /// <summary>
    /// Wolves attack a simulated hero, round after round. Start the service with the forest game,
    /// add this to an empty GameObject, and press Play. The hero is warded against fire, so watch
    /// the red wolves grow rare. Change Hero Attack in the Inspector, and the level follows.
    /// Stop in the middle of a round and play again, and the same wolves come back.
    /// </summary>
    public sealed class ForestSample : MonoBehaviour
    {
        const int PackSize = 5;
        const float FullHealth = 100, Reach = 1.5f, WolfSpeed = 6, Ward = 0.1f;
        const float PixelsPerMetre = 40, GroundPixels = 220;

        sealed class Wolf
        {
            public Agent Agent;
            public Color Color;
            public float Health, Attack, Size, Distance;
        }

        // Not a slider on the screen, which gets no input in a project that uses the Input System.
        [Range(50, 400)]
        public float heroAttack = 150;

        [Tooltip("Set it to the forest game's fallback file to play with no service.")]
        public TextAsset fallback;

        readonly List<Wolf> wolves = new List<Wolf>();
        GameClient client;
        float heroHealth;
        int wins, losses;
        string status = "Waiting for the first round";

        void Start()
        {
            // A game would use EvenmatchHost.Client, which takes these from the settings asset.
            Settings settings = fallback != null ? new Settings { Url = "", Fallback = fallback.text } : new Settings();
            settings.Game = "forest";
            client = EvenmatchHost.Open(settings, slot: "sample");
            if (client.Encounter != null) StartRound(client.Encounter);
            else client.BeginEncounter(this, StartRound);
        }

        void StartRound(Encounter encounter)
        {
            status = $"Level {encounter.OpponentLevel:0.00}, source: {encounter.Source}";
            heroHealth = FullHealth;
            List<Agent> pack = client.Agents;
            while (pack.Count < PackSize) pack.Add(client.NextAgent("wolf"));
            foreach (Agent agent in pack)
            {
                string element = agent.Choice("element", "ice");
                float health = agent.Trait("health", 100);
                wolves.Add(new Wolf
                {
                    Agent = agent,
                    Color = element == "fire" ? Color.red : element == "ice" ? Color.cyan : Color.yellow,
                    Size = 0.3f + health / 250,
                    Distance = 6 + 1.5f * wolves.Count,
                    Health = health,
                    Attack = agent.Trait("attack", 20) * (element == "fire" ? Ward : 1),
                });
            }
        }

        void Update()
        {
            if (wolves.Count == 0) return;
            foreach (Wolf wolf in wolves)
            {
                if (wolf.Distance > Reach) wolf.Distance -= WolfSpeed * Time.deltaTime;
                else if (heroHealth > 0) Bite(wolf);
            }
            if (wolves[0].Distance <= Reach) Strike(wolves[0]);
            if (heroHealth <= 0 || wolves.Count == 0) EndRound();
        }

        void Bite(Wolf wolf)
        {
            float damage = wolf.Attack * Time.deltaTime;
            heroHealth -= damage;
            wolf.Agent.AddStat("damage_dealt", damage);
            if (heroHealth <= 0) wolf.Agent.AddStat("player_kills");
        }

        void Strike(Wolf wolf)
        {
            wolf.Health -= heroAttack * Time.deltaTime;
            if (wolf.Health > 0) return;
            client.Report(wolf.Agent);
            wolves.Remove(wolf);
        }

        // Ending the encounter reports the wolves that are still alive.
        void EndRound()
        {
            if (heroHealth > 0)
            {
                wins++;
                client.EndEncounter(Result.Won, margin: heroHealth / FullHealth);
            }
            else
            {
                losses++;
                client.EndEncounter(Result.Lost, margin: (float)wolves.Count / PackSize);
            }
            wolves.Clear();
            client.BeginEncounter(this, StartRound);
        }

        // Flat shapes need no camera or material, and no component that a build might strip.
        void OnGUI()
        {
            GUILayout.Label($"{status}\nWon {wins}, lost {losses}\nHealth {heroHealth:0}");
            foreach (Wolf wolf in wolves) Draw(wolf.Color, wolf.Distance, wolf.Size, wolf.Size);
            Draw(Color.white, 0, 0.8f, 2);
        }

        void OnDestroy() => client?.Close();

        static void Draw(Color color, float distance, float width, float height)
        {
            float left = (1 + distance) * PixelsPerMetre, top = GroundPixels - height * PixelsPerMetre;
            GUI.color = color;
            GUI.DrawTexture(new Rect(left, top, width * PixelsPerMetre, height * PixelsPerMetre), Texture2D.whiteTexture);
        }
    }
}
