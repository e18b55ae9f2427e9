using System.Collections;
using System.Collections.Generic;
using System.Linq;

namespace Evenmatch
{
    /// <summary>
    /// A JSON object that may hold anything. What is of the wrong type is left out. It keeps its
    /// members in order only because none is ever removed.
    /// </summary>
    internal sealed class Document : Dictionary<string, object>
    {
        public bool IsEmpty => Count == 0;

        /// <summary>Empty unless the text is a JSON object.</summary>
        public static Document Parse(string text) =>
            (JsonReader.TryRead(text, out object value) ? value as Document : null) ?? new Document();

        public static Document Of(IEnumerable<KeyValuePair<string, object>> members)
        {
            var document = new Document();
            foreach (var member in members) document[member.Key] = member.Value;
            return document;
        }

        public object Get(string key) => TryGetValue(key ?? "", out object value) ? value : null;

        public string Text(string key) => Get(key) as string ?? "";

        public double Number(string key, double usual = 0) => Get(key) is double value && Numbers.IsFinite(value) ? value : usual;

        public bool Flag(string key) => Get(key) is bool value && value;

        public Document Child(string key) => Get(key) as Document ?? new Document();

        public List<Document> Children(string key) => Items<Document>(key);

        public List<T> Items<T>(string key)
        {
            var items = Get(key) as IList;
            var kept = new List<T>(items?.Count ?? 0);
            for (int index = 0; index < items?.Count; index++)
                if (items[index] is T) kept.Add((T)items[index]);
            return kept;
        }

        /// <summary>A list's objects by their names, or else one member of each.</summary>
        public Document ByName(string key, string member = null) => Of(Children(key).Select(each =>
            new KeyValuePair<string, object>(each.Text("name"), member == null ? each : each.Get(member))));

        /// <summary>An object's numbers.</summary>
        public Dictionary<string, double> Table(string key) =>
            Child(key).Where(member => member.Value is double).ToDictionary(member => member.Key, member => (double)member.Value);

        public Document Or(Document other) => IsEmpty ? other : this;

        public Document Only(params string[] keys) => Of(this.Where(member => keys.Contains(member.Key)));

        /// <summary>A copy, with the other's members too.</summary>
        public Document With(Document other) => Of(this.Concat(other));

        /// <summary>A copy with one more member, unless that is null: the service wants it left out.</summary>
        public Document With(string key, object value) => value == null ? this : With(new Document { [key] = value });
    }
}
