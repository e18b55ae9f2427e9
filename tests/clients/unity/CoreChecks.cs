using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using Evenmatch;

// What the conformance list cannot ask of the core. Runs the check that is named.
static class CoreChecks
{
    // Serves as a saved state of version 1 and as any answer.
    const string Everything = @"{""format_version"":1,""game"":""forest"",""player"":""p"",""playerKey"":""k"",""player_key"":""k"",
        ""token"":""t"",""lifetimeS"":60,""acknowledged"":1e15,""flags"":[true,false,null],""tickets"":{""wolf"":""t""},
        ""pools"":{""wolf"":{""genomes"":[{""id"":""a\u00e9\n"",""genes"":{""health"":-1.25e+200}}],""centre"":{""health"":5E-1}}},
        ""levels"":{""opponentLevel"":1,""knobs"":[{""name"":""count"",""value"":1e300}]},""model"":{""slope"":1e300,""threats"":[0,0]},
        ""endings"":[{""encounterId"":""e"",""result"":""RESULT_WON"",""margin"":0}],""standing"":{""encounterCount"":-1e300},
        ""outcomes"":[{""species"":""wolf"",""agentId"":""a"",""fate"":""FATE_DIED""}],""species"":[{""name"":""wolf"",""agents"":[{}]}]}";

    static readonly Random Rng = new Random(1);
    static readonly List<string> Lines = new List<string>();
    static string fallback, clients;

    sealed class World : ITransport, IStorage
    {
        public Func<string> Text = () => Everything;
        public string Saved = "";
        public int SentCount;

        public void Send(Request request, Action<Response> done)
        {
            SentCount++;
            done(new Response(200, Text()));
        }

        public string Load() => Saved;
        public void Save(string text) => Saved = text;
    }

    static void Main(string[] arguments)
    {
        fallback = File.ReadAllText(arguments[1]);
        clients = arguments[2];
        CultureInfo.CurrentCulture = new CultureInfo("de-DE");
        typeof(CoreChecks).GetMethod(arguments[0]).Invoke(null, null);
    }

    public static void TheParserSurvivesMutationsAndRereadsWhatItWrites()
    {
        int goodCount = 0;
        for (int round = 0; round < 30000; round++)
        {
            object value, again;
            string text = Mutated(Everything);
            if (!JsonReader.TryRead(text, out value)) continue;
            goodCount++;
            string written = JsonWriter.Text(value);
            Check(JsonReader.TryRead(written, out again) && JsonWriter.Text(again) == written, text);
        }
        Check(goodCount > 3000 && goodCount < 27000, goodCount);
    }

    public static void TheParserRefusesWhatIsCutShortOrTooDeep()
    {
        object value;
        for (int length = 0; length <= Everything.Length; length++)
            Check(JsonReader.TryRead(Everything.Substring(0, length), out value) == (length == Everything.Length), length);
        foreach (int depth in new[] { JsonReader.MostDepth, JsonReader.MostDepth + 1, 1000000 })
            Check(JsonReader.TryRead(new string('[', depth) + new string(']', depth), out value) == (depth == JsonReader.MostDepth), depth);
        Check(Document.Parse("{\"huge\":1e99999999999,\"kept\":1.25}").Number("kept") == 1.25, "a huge number");
    }

    public static void NoCallThrowsWhateverItIsGiven()
    {
        string[] names = { null, "", "wolf", "health", "count", "\ud800\n" };
        float[] numbers = { 0, -1, 0.5f, float.NaN, float.NegativeInfinity, float.MaxValue };
        var sources = new HashSet<Source>();
        string saved = Everything;
        for (int round = 0; round < 300; round++)
        {
            var world = new World { Saved = Pick(saved, Mutated(saved), Everything, Mutated(Everything)), Text = () => Rng.Next(3) > 0 ? Everything : Mutated(Everything) };
            var settings = new Settings
            {
                Game = "forest", Fallback = Pick("", Mutated(fallback), WithOddNumbers(fallback)), Species = Pick(null, names), Player = Pick(names),
                PoolSize = Pick(int.MinValue, 2, int.MaxValue), WaitSeconds = Pick(numbers), TimeoutSeconds = Pick(numbers),
            };
            var client = new GameClient(settings, world, world, null);
            Agent agent = client.NextAgent(null);
            string slot = client.Suspend();
            double now = 0;
            Action[] calls = null;
            calls = new Action[]
            {
                () => client.Tick(now += 0.5),
                () => client.Tick(now += 0.5),
                () => client.Tick(Pick(numbers)),
                () => sources.Add((agent = client.NextAgent(Pick(names))).Source),
                () => Check(Numbers.IsFinite(agent.Trait(Pick(names), 1)) && agent.Choice(Pick(names), "") != null, round),
                () => Check(Numbers.IsFinite(client.Encounter?.Knob(Pick(names), 1) ?? agent.IntTrait(Pick(names), 1)), round),
                () => agent.AddStat(Pick(names), Pick(numbers)),
                () => client.Report(Pick(agent, null), (Fate)Rng.Next(-1, 4)),
                () => client.BeginEncounter(Pick<Action<Encounter>>(null, ready => Pick(calls)()),
                    Pick(null, new Brief { Content = Pick(names), TargetWinRate = Pick(numbers), MinOpponentLevel = Pick(numbers) })),
                () => client.EndEncounter((Result)Rng.Next(-1, 6), Pick(numbers), score: Pick(numbers)),
                () => Pick<Action>(() => client.Checkpoint(Pick(numbers)), () => client.NextWave(Pick(6, Pick(numbers))))(),
                () => Pick<Action>(() => slot = client.Suspend(), () => client.Resume(Pick(null, Mutated(slot), WithOddNumbers(slot))))(),
                () => Pick<Action>(client.Flush, () => client.SetKey(Pick(names)), () => client.TicketFor(Pick(names)))(),
                () => { if (Rng.Next(20) == 0) client.Close(); },
            };
            for (int step = 0; step < 150; step++) Pick(calls)();
            saved = WithOddNumbers(world.Saved);
        }
        Check(sources.Count == 4, string.Join(", ", sources));
    }

    public static void ABadSettingGivesOneLineAndSendsNothing()
    {
        var mistakes = new Dictionary<string, Settings>
        {
            ["no game is set"] = null,
            ["the URL \"localhost:7611\""] = new Settings { Game = "forest", Url = "localhost:7611" },
            ["neither a URL nor a fallback"] = new Settings { Game = "forest", Url = null },
            ["line break"] = new Settings { Game = "forest", Player = "p", Key = "secret\r\nmore" },
        };
        foreach (var mistake in mistakes)
        {
            Lines.Clear();
            var world = new World();
            var client = new GameClient(mistake.Value, world, world, Lines.Add);
            client.BeginEncounter(null);
            client.Tick(0);
            Check(client.Encounter.Source == Source.None, mistake.Key);
            for (int second = 0; second < 100; second++) client.Tick(second);
            client.Close();
            Check(world.SentCount == 0 && Lines.Single().Contains(mistake.Key) && !Lines[0].Contains("secret"), mistake.Key);
        }
    }

    public static void AStatAloneIsSavedWithinSeconds()
    {
        var world = new World();
        var client = new GameClient(new Settings { Game = "forest", Fallback = fallback }, world, world, null);
        for (int second = 0; second < 5; second++) client.Tick(second);
        Agent wolf = client.NextAgent("wolf");
        for (int second = 5; second < 20; second++) client.Tick(second);
        wolf.AddStat("damage", 1234.5f);
        for (int second = 20; second < 26; second++) client.Tick(second);
        Check(world.Saved.Contains("1234.5"), world.Saved);
    }

    public static void BrainsAgreeWithTheVectors()
    {
        List<Document> cases = Document.Parse(File.ReadAllText(Path.Combine(clients, "brain-vectors.json"))).Children("cases");
        foreach (Document each in cases)
        {
            var brain = new Brain(each.Child("brain"));
            uint state = 0;
            foreach (Document step in each.Children("steps"))
            {
                var draws = new Queue<double>(step.Items<double>("draws"));
                int action = brain.Step(ref state, (uint)step.Number("sensors"), draws.Dequeue);
                Check(brain.IsSound && action == step.Number("action") && state == step.Number("state") && draws.Count == 0, each.Text("name"));
            }
        }
        Check(cases.Count > 3, cases.Count);
    }

    static string WithOddNumbers(string text) =>
        Regex.Replace(text, @"(?<=[:,\[] ?)[\d.]+", number => Rng.Next(12) > 0 ? number.Value : Pick("0", "-1", "1e308", "-1e308", "3e9", "1e-300"));

    static T Pick<T>(params T[] options) => options[Rng.Next(options.Length)];

    static string Mutated(string text)
    {
        for (int count = Rng.Next(1, 4); count > 0; count--)
        {
            int at = Rng.Next(text.Length);
            string insert = Rng.Next(2) == 0
                ? Pick("{}[]\",:\\-+.eE09u tn\0\ud800".ToCharArray()).ToString()
                : Pick("", "null", "\\u12", "1e999", "[]", text.Substring(Rng.Next(text.Length - 20), 20));
            text = text.Remove(at, Math.Min(Rng.Next(3), text.Length - at)).Insert(at, insert);
        }
        return text;
    }

    static void Check(bool holds, object subject, [CallerLineNumber] int line = 0)
    {
        if (!holds) throw new Exception($"line {line}: {subject}");
    }
}
