using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Text;

// Just enough HTTP for a server on this machine. Mono's own client is slow to start, and retries.
public sealed class Http
{
    // One character for each byte.
    static readonly Encoding Latin1 = Encoding.GetEncoding(28591);

    public int Status;
    public string Body = "", RetryAfter;

    public static Http Post(string url, IEnumerable<KeyValuePair<string, string>> headers, byte[] body)
    {
        var uri = new Uri(url);
        string head = $"POST {uri.AbsolutePath} HTTP/1.1\r\nHost: {uri.Authority}\r\nConnection: close\r\n"
            + string.Concat(headers.Select(header => $"{header.Key}: {header.Value}\r\n"))
            + $"Content-Length: {body.Length}\r\n\r\n";
        try
        {
            using (var socket = new TcpClient())
            {
                socket.Connect(IPAddress.Loopback, uri.Port);
                byte[] message = Encoding.UTF8.GetBytes(head).Concat(body).ToArray();
                socket.GetStream().Write(message, 0, message.Length);
                return Read(new StreamReader(socket.GetStream(), Latin1));
            }
        }
        catch (Exception error) when (error is IOException || error is SocketException)
        {
            return new Http { Body = error.Message };
        }
    }

    static Http Read(StreamReader reader)
    {
        if (reader.Peek() != 'H') throw new IOException("no HTTP came back");
        string first = reader.ReadLine();
        var headers = new Dictionary<string, string> { ["retry-after"] = null };
        for (string line; !string.IsNullOrEmpty(line = reader.ReadLine());)
            headers[line.Split(':')[0].ToLowerInvariant()] = line.Substring(line.IndexOf(':') + 1);
        var body = new char[int.Parse(headers["content-length"])];
        if (body.Length > 0) reader.ReadBlock(body, 0, body.Length);
        string text = Encoding.UTF8.GetString(Latin1.GetBytes(body));
        return new Http { Status = int.Parse(first.Split(' ')[1]), Body = text, RetryAfter = headers["retry-after"] };
    }
}
