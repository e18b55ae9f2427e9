using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Threading;
using Evenmatch;

// Runs the core on the commands that the conformance list's README gives.
sealed class Driver : ITransport
{
    readonly List<Agent> agents = new List<Agent>();
    readonly List<string> lines = new List<string>(), ready = new List<string>();
    GameClient client;
    Action destroyOwner;
    double clock;
    int pending;

    static void Main()
    {
        var driver = new Driver();
        var control = new TcpClient { NoDelay = true };
        control.Connect(IPAddress.Loopback, int.Parse(Environment.GetEnvironmentVariable("CONTROL_PORT")));
        var reader = new StreamReader(control.GetStream());
        for (string line; (line = reader.ReadLine()) != null;)
        {
            byte[] answer = Encoding.UTF8.GetBytes(driver.Answer(Document.Parse(line)) + "\n");
            control.GetStream().Write(answer, 0, answer.Length);
        }
    }

    public void Send(Request request, Action<Response> done)
    {
        Interlocked.Increment(ref pending);
        new Thread(() =>
        {
            Http answer = Http.Post(request.Url, request.Headers, Encoding.UTF8.GetBytes(request.Body));
            done(new Response(answer.Status, answer.Body, answer.RetryAfter));
            Interlocked.Decrement(ref pending);
        }) { IsBackground = true }.Start();
    }

    string Answer(Document command)
    {
        string answer = JsonWriter.Text(new Document
        {
            ["result"] = Ask(command), ["pending"] = Volatile.Read(ref pending), ["log"] = lines, ["ready"] = ready,
        }.With("player", client?.Player).With("is_offline", client?.IsOffline).With("needs_key", client?.NeedsKey));
        lines.Clear();
        ready.Clear();
        return answer;
    }

    object Ask(Document command)
    {
        clock = command.Number("clock_s", clock);
        string name = command.Text("name");
        switch (command.Text("do"))
        {
            case "batch": return Batch(command.Children("commands"));
            case "next_agent": return Hold(client.NextAgent(command.Text("species")));
            case "next_wave": return client.NextWave(Float(command, "budget").Value).ConvertAll(Hold);
            case "agents": return client.Agents.ConvertAll(Hold);
            case "agent": return Described(AgentOf(command));
            case "encounter": return client.Encounter == null ? null : Described(client.Encounter);
            case "trait":
                Agent agent = AgentOf(command);
                return Exact(agent.Trait(name, Float(command, "default").Value), agent.Document.Child("traits"), name);
            case "choice": return AgentOf(command).Choice(name, command.Text("default"));
            case "knob":
                return Exact(client.Encounter.Knob(name, Float(command, "default").Value), client.Encounter.Document.Child("knobs"), name);
            case "rung": return Described(command.Text("axis") == "ally" ? client.Encounter.AllyRung : client.Encounter.OpponentRung, command);
            case "suspend": return client.Suspend();
            case "resume": return client.Resume(command.Text("text")) != null;
            case "ticket_for": return client.TicketFor(command.Text("holder"));
            case "german":
                CultureInfo.DefaultThreadCurrentCulture = CultureInfo.CurrentCulture = new CultureInfo("de-DE");
                return 0.5.ToString();
            case "json":
                bool isGood = JsonReader.TryRead(command.Text("text"), out object value);
                return new Document { ["ok"] = isGood, ["text"] = JsonWriter.Text(value) };
            default:
                Do(command);
                return null;
        }
    }

    void Do(Document command)
    {
        switch (command.Text("do"))
        {
            case "start": Start(command.Child("settings"), command.Text("storage")); break;
            case "tick": client.Tick(command.Number("now_s")); break;
            case "status": break;
            case "add_stat": AgentOf(command).AddStat(command.Text("name"), Number(command, "value").Value); break;
            case "set_stat": AgentOf(command).SetStat(command.Text("name"), Number(command, "value").Value); break;
            case "report": client.Report(AgentOf(command), Named<Fate>(command.Text("fate"))); break;
            case "begin_encounter": Begin(BriefOf(command.Child("brief"))); break;
            case "destroy_owner": destroyOwner(); break;
            case "end_encounter":
                Result result = Named<Result>(command.Text("result"));
                client.EndEncounter(result, Float(command, "margin"), command.Flag("assisted"), Number(command, "score"));
                break;
            case "checkpoint":
                client.Checkpoint(Number(command, "score").Value, command.Get("brief") == null ? null : BriefOf(command.Child("brief")));
                break;
            case "set_key": client.SetKey(command.Text("key")); break;
            case "flush": client.Flush(); break;
            case "close": client.Close(); break;
            default: throw new ArgumentException(command.Text("do"));
        }
    }

    void Start(Document given, string storage)
    {
        var settings = new Settings
        {
            Game = given.Text("game"),
            Url = given.Text("url"),
            Key = given.Text("key"),
            Player = given.Text("player"),
            Fallback = given.Text("fallback"),
            Species = given.Items<string>("species").ToArray(),
            PoolSize = (int)given.Number("pool_size", Settings.DefaultPoolSize),
            WaitSeconds = Float(given, "wait_s") ?? Settings.DefaultWaitSeconds,
            TimeoutSeconds = Float(given, "timeout_s") ?? Settings.DefaultTimeoutSeconds,
            Seed = (int)given.Number("seed"),
        };
        agents.Clear();
        client = new GameClient(settings, new FileStorage(storage), this, lines.Add, () => clock);
    }

    Document Batch(List<Document> commands)
    {
        var seconds = new List<double>();
        List<object> results = commands.ConvertAll(command =>
        {
            var watch = Stopwatch.StartNew();
            object result = Ask(command);
            seconds.Add(watch.Elapsed.TotalSeconds);
            return result;
        });
        return new Document { ["results"] = results, ["seconds"] = seconds };
    }

    void Begin(Brief brief)
    {
        bool isAlive = true;
        destroyOwner = () => isAlive = false;
        client.BeginEncounter(encounter => ready.Add(encounter.Id), brief, () => isAlive);
    }

    int Hold(Agent agent)
    {
        agents.Add(agent);
        return agents.Count - 1;
    }

    Agent AgentOf(Document command) => agents[(int)command.Number("agent")];

    static Brief BriefOf(Document given)
    {
        var brief = new Brief
        {
            Content = given.Text("content"),
            TargetWinRate = Float(given, "target_win_rate"),
            OpponentLevel = Float(given, "opponent_level"),
            AllyLevel = Float(given, "ally_level"),
            MinOpponentLevel = Float(given, "min_opponent_level"),
            MaxOpponentLevel = Float(given, "max_opponent_level"),
        };
        brief.Teammates.AddRange(given.Items<string>("teammates"));
        foreach (string name in given.Child("conditions").Keys) brief.Conditions[name] = Number(given.Child("conditions"), name) ?? double.NaN;
        return brief;
    }

    static Document Described(Agent agent) => new Document
    {
        ["id"] = agent.Id,
        ["species"] = agent.Species,
        ["family"] = agent.Family,
        ["source"] = agent.Source.ToString().ToLowerInvariant(),
        ["traits"] = Exact(agent.Traits, agent.Document.Child("traits")),
        ["choices"] = agent.Choices,
        ["stats"] = agent.Stats.ToDictionary(stat => stat.Key, stat => stat.Value),
    };

    static Document Described(Encounter encounter) => new Document
    {
        ["id"] = encounter.Id,
        ["source"] = encounter.Source.ToString().ToLowerInvariant(),
        ["opponent_level"] = Exact(encounter.OpponentLevel, encounter.Document, "opponentLevel"),
        ["ally_level"] = Exact(encounter.AllyLevel, encounter.Document, "allyLevel"),
        ["win_chance"] = Exact(encounter.WinChance, encounter.Document, "winChance"),
        ["saturated"] = encounter.Saturated,
        ["arm"] = encounter.Arm,
        ["knobs"] = Exact(encounter.Knobs, encounter.Document.Child("knobs")),
    };

    static object[] Described(Rung rung, Document command)
    {
        if (rung == null) return null;
        uint state = 0;
        int action = rung.Brain.Step(ref state, (uint)command.Number("sensors"), () => command.Number("draw"));
        return new object[] { rung.Index, rung.RungCount, rung.Name, action };
    }

    // The list wants more digits than a float has, so it gets the double that the float stands for.
    static double Exact(float given, Document behind, string key) =>
        given == (float)behind.Number(key) ? behind.Number(key) : Numbers.Widen(given).Value;

    static object Exact(IReadOnlyDictionary<string, float> given, Document behind) =>
        given.ToDictionary(each => each.Key, each => Exact(each.Value, behind, each.Key));

    static double? Number(Document from, string key) => from.Text(key) == "nan" ? double.NaN : from.Get(key) as double?;

    static float? Float(Document from, string key) => (float?)Number(from, key);

    static T Named<T>(string name) => (T)Enum.Parse(typeof(T), name, true);
}
