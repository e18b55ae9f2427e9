using System;
using System.Collections;
using System.Globalization;
using System.IO;
using System.Text;

namespace Evenmatch
{
    /// <summary>Writes JSON in ASCII, the same in every culture. An array of bytes is JSON that was written before.</summary>
    internal static class JsonWriter
    {
        public static string Text(object value) => Encoding.ASCII.GetString(Bytes(value));

        public static byte[] Bytes(object value)
        {
            var stream = new MemoryStream();
            Write(stream, value);
            return stream.ToArray();
        }

        public static void Write(Stream stream, object value)
        {
            if (value is string text) WriteText(stream, text);
            else if (value is double number && Numbers.IsFinite(number)) Put(stream, Digits(number));
            else if (value is byte[] written) stream.Write(written, 0, written.Length);
            else if (value is int whole) Put(stream, Digits(whole));
            else if (value is bool flag) Put(stream, flag ? "true" : "false");
            else if (value is IEnumerable items) WriteAll(stream, items.GetEnumerator(), value is IDictionary);
            else Put(stream, "null");
        }

        static void WriteAll(Stream stream, IEnumerator items, bool isObject)
        {
            IDictionaryEnumerator members = isObject ? (IDictionaryEnumerator)items : null;
            Put(stream, isObject ? "{" : "[");
            for (string separator = ""; items.MoveNext(); separator = ",")
            {
                Put(stream, separator);
                if (isObject) WriteText(stream, (string)members.Key, "\":");
                Write(stream, isObject ? members.Value : items.Current);
            }
            Put(stream, isObject ? "}" : "]");
        }

        static void WriteText(Stream stream, string text, string end = "\"")
        {
            Put(stream, "\"");
            foreach (char letter in text)
                if (letter < ' ' || letter > '~' || letter == '"' || letter == '\\')
                    Put(stream, "\\u" + ((int)letter).ToString("x4"));
                else stream.WriteByte((byte)letter);
            Put(stream, end);
        }

        // Either form reads back exactly. A decimal keeps 15 digits, and is written four times as fast.
        static string Digits(double number) =>
            Math.Abs(number) < (number % 1 == 0 ? 1e15 : 1e9) && Math.Round(number * 1e6) / 1e6 == number
                ? ((decimal)number).ToString(CultureInfo.InvariantCulture)
                : number.ToString("G17", CultureInfo.InvariantCulture);

        static void Put(Stream stream, string ascii)
        {
            foreach (char letter in ascii) stream.WriteByte((byte)letter);
        }
    }
}
