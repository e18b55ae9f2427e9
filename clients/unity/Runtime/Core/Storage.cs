using System.IO;
using System.Text;

namespace Evenmatch
{
    /// <summary>One text, for one game and player, that outlasts the process. Either method may throw.</summary>
    public interface IStorage
    {
        /// <summary>Empty or null if nothing was ever saved.</summary>
        string Load();

        /// <summary>Replaces it whole, or not at all.</summary>
        void Save(string text);
    }

    /// <summary>One with little room. Past this size, the oldest unsent agents are dropped, and then results.</summary>
    public interface ISmallStorage : IStorage
    {
        int MostUnsentBytes { get; }
    }

    public sealed class FileStorage : IStorage
    {
        readonly string path;

        public FileStorage(string path) { this.path = path; }

        public string Load() => File.Exists(path) ? File.ReadAllText(path) : "";

        public void Save(string text) => SaveJson(Encoding.UTF8.GetBytes(text));

        // A long outbox goes straight to the file: as a string it would be megabytes of garbage.
        internal void SaveJson(object value)
        {
            Directory.CreateDirectory(Path.GetDirectoryName(Path.GetFullPath(path)));
            string unfinished = path + ".new";
            using (FileStream file = File.Create(unfinished, 1 << 15)) JsonWriter.Write(file, value);
            if (File.Exists(path)) File.Replace(unfinished, path, null);
            else File.Move(unfinished, path);
        }
    }
}
