using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Evenmatch
{
    /// <summary>Strict JSON. It throws nothing, since a web build may be unable to catch.</summary>
    internal sealed class JsonReader
    {
        public const int MostDepth = 64;
        const string Escapes = "\"\\/bfnrt", Escaped = "\"\\/\b\f\n\r\t";

        readonly string text;
        readonly StringBuilder built = new StringBuilder();
        int at;
        bool isGood = true;

        JsonReader(string text) { this.text = text; }

        // After a mistake the text seems to end, which ends every loop.
        char Next => isGood && at < text.Length ? text[at] : '\0';

        /// <summary>Gives null, a bool, a double, a string, a list or a Document.</summary>
        public static bool TryRead(string text, out object value)
        {
            var reader = new JsonReader(text ?? "");
            reader.Take('\ufeff');
            value = reader.Value(0);
            return reader.isGood && reader.at == reader.text.Length;
        }

        object Value(int depth)
        {
            SkipSpace();
            Require(depth < MostDepth);
            object value = Take('{') ? Members(depth + 1)
                : Take('[') ? Items(depth + 1)
                : Take('"') ? Text()
                : Next == 't' ? Word("true", true)
                : Next == 'f' ? Word("false", false)
                : Next == 'n' ? Word("null", null)
                : Number();
            SkipSpace();
            return value;
        }

        object Members(int depth)
        {
            var document = new Document();
            for (bool isMore = SkipSpace() != '}'; isMore; isMore = Take(','))
                if (Value(depth) is string key && Take(':')) document[key] = Value(depth);
                else isGood = false;
            Require(Take('}'));
            return document;
        }

        object Items(int depth)
        {
            var items = new List<object>();
            for (bool isMore = SkipSpace() != ']'; isMore; isMore = Take(',')) items.Add(Value(depth));
            Require(Take(']'));
            return items;
        }

        object Text()
        {
            built.Clear();
            while (!Take('"') && Require(Next >= ' ')) built.Append(Take('\\') ? Escape() : text[at++]);
            return built.ToString();
        }

        char Escape()
        {
            if (!Take('u')) return Require(Escapes.IndexOf(Next) >= 0) ? Escaped[Escapes.IndexOf(text[at++])] : '\0';
            int code = 0;
            for (int end = at + 4; at < end && Require(Uri.IsHexDigit(Next)); at++) code = 16 * code + Uri.FromHex(Next);
            return (char)code;
        }

        // One that is too large is still JSON, and must not cost the rest of the document.
        object Number()
        {
            int start = at;
            Take('-');
            if (!Take('0')) Digits();
            if (Take('.')) Digits();
            if (Take('e') || Take('E'))
            {
                if (!Take('+')) Take('-');
                Digits();
            }
            string digits = text.Substring(start, at - start);
            bool fits = double.TryParse(digits, NumberStyles.Float, CultureInfo.InvariantCulture, out double number);
            return fits && Numbers.IsFinite(number) ? (object)number : null;
        }

        void Digits()
        {
            int start = at;
            while (Next >= '0' && Next <= '9') at++;
            Require(at > start);
        }

        object Word(string word, object value)
        {
            foreach (char letter in word) Require(Take(letter));
            return value;
        }

        bool Take(char wanted)
        {
            if (Next != wanted) return false;
            at++;
            return true;
        }

        char SkipSpace()
        {
            while (Next == ' ' || Next == '\t' || Next == '\r' || Next == '\n') at++;
            return Next;
        }

        bool Require(bool holds) => isGood &= holds;
    }
}
