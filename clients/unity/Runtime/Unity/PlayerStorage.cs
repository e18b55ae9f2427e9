using System.IO;
using UnityEngine;

namespace Evenmatch
{
    /// <summary>Where each player's state is saved.</summary>
    internal static class PlayerStorage
    {
        /// <summary>A 64-bit FNV-1a hash: safe as a file's name, whatever the texts, and the same in every run.</summary>
        public static string Name(string game, string player, string slot)
        {
            ulong hash = 14695981039346656037;
            foreach (char letter in $"{game?.Length ?? 0}:{game}{player?.Length ?? 0}:{player}{slot}")
                hash = unchecked((hash ^ letter) * 1099511628211);
            return hash.ToString("x16");
        }

        public static IStorage Open(string name)
        {
            // By default a web build's files are lost with the page, and tvOS has no folder.
            string folder = Application.persistentDataPath;
            if (Application.platform == RuntimePlatform.WebGLPlayer || string.IsNullOrEmpty(folder))
                return new Preference("Evenmatch." + name);
            return new FileStorage(Path.Combine(folder, "Evenmatch", name + ".json"));
        }

        sealed class Preference : ISmallStorage
        {
            readonly string key;

            public Preference(string key) { this.key = key; }

            // A web build has 1 MB for all of its preferences, and most of that is left to the game.
            public int MostUnsentBytes => 150000;

            public string Load() => PlayerPrefs.GetString(key, "");

            public void Save(string text)
            {
                PlayerPrefs.SetString(key, text);
                PlayerPrefs.Save();
            }
        }
    }
}
