using System;
using System.Collections.Generic;

namespace Evenmatch
{
    /// <summary>How requests reach the service.</summary>
    public interface ITransport
    {
        /// <summary>Returns at once. `done` may be called at any time, from any thread, or never.</summary>
        void Send(Request request, Action<Response> done);
    }

    /// <summary>A POST of JSON.</summary>
    public sealed class Request
    {
        public string Url { get; internal set; }
        public IReadOnlyDictionary<string, string> Headers { get; internal set; }
        public string Body { get; internal set; }
        public float TimeoutSeconds { get; internal set; }
    }

    public sealed class Response
    {
        public Response(int status, string body, string retryAfter = "")
        {
            Status = status;
            Body = body ?? "";
            RetryAfter = retryAfter ?? "";
        }

        /// <summary>Zero if no answer came. The body then says why, if that is known.</summary>
        public int Status { get; }
        public string Body { get; }
        public string RetryAfter { get; }
    }
}
