using System;
using System.Collections.Generic;

namespace Evenmatch
{
    /// <summary>What the parts of one client share.</summary>
    internal sealed class Context
    {
        const int MostTopics = 256;

        public readonly Settings Settings;
        public readonly Plan Plan;
        public readonly Func<double> Clock;
        public int MostUnsentBytes;

        /// <summary>Writing the state only to find it unchanged would make garbage in an idle game.</summary>
        public bool IsUnsaved = true;

        readonly Action<string> log;
        readonly HashSet<string> said = new HashSet<string>();

        public Context(Settings settings, Action<string> log, Func<double> clock)
        {
            this.log = log;
            Clock = clock ?? (() => DateTimeOffset.UtcNow.ToUnixTimeMilliseconds() / 1000.0);
            Settings = (settings ?? new Settings()).Checked(this);
            Plan = new Plan(this);
        }

        public static string Quote(string name) => "\"" + name + "\"";

        public void LogOnce(string topic, string message)
        {
            if (said.Count < MostTopics && said.Add(topic))
                log?.Invoke("Evenmatch: " + message.Replace("\r\n", " ").Replace('\r', ' ').Replace('\n', ' '));
        }

        /// <summary>Logs a name that is not known. It is of a species, or if that is null, of the game.</summary>
        public bool Has(Document known, string kind, string name, string species, bool isQuiet)
        {
            if (known.ContainsKey(name ?? "")) return true;
            if (isQuiet) return false;
            string lack = $"{(species == null ? "the game" : "species " + Quote(species))} has no {kind} {Quote(name)}.";
            LogOnce(lack, $"{lack} It has: {(known.IsEmpty ? "none" : string.Join(", ", known.Keys))}.");
            return false;
        }

        public void Forget(string topic) => said.Remove(topic);
    }
}
