using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Text.RegularExpressions;
using Evenmatch;
using Evenmatch.Samples;
using UnityEngine;
using Object = UnityEngine.Object;

// Runs the one that is named. Each must leave no request, no object and no unexpected line behind.
static class Scenarios
{
    static readonly EvenmatchSettings Asset = new EvenmatchSettings { game = "forest", poolSize = 8 };
    static readonly List<Encounter> Ready = new List<Encounter>();
    static string fallback;

    static GameClient Client => EvenmatchHost.Client;

    static void Main(string[] arguments)
    {
        Engine.Server = arguments[1];
        Engine.Folder = arguments[2];
        fallback = File.ReadAllText(arguments[3]);
        Engine.Assets["EvenmatchSettings"] = Asset;
        EnterPlayMode();
        typeof(Scenarios).GetMethod(arguments[0]).Invoke(null, null);
        Engine.Quit();
        Check(Engine.UndisposedCount == 0 && Engine.Scene.Count == 0 && Engine.Console.Count == 0);
    }

    public static void TheQuickStartPlaysAFight()
    {
        var den = Add<Den>();
        den.wolfPrefab = new Wolf();
        Engine.Play(1);
        List<Wolf> wolves = Engine.All<Wolf>();
        Check(wolves.Count == 5 && wolves.All(wolf => wolf.health >= 20 && wolf.attack != 20));
        wolves[0].OnHitPlayer(12.5f, true);
        wolves[0].Die();
        wolves[1].OnHitPlayer(1, false);
        den.OnFightOver(false);
        Engine.Play(1);
        Check(Recorded("RESULT_LOST") == 1 && Recorded("FATE_SURVIVED") == 1 && Recorded("FATE_") == 2 && Recorded(":12.5,") == 1);
    }

    public static void TheSamplePlaysRoundAfterRound()
    {
        Add<ForestSample>();
        var labels = new HashSet<string>();
        for (int second = 0; second < 300 && Recorded("RESULT_") < 4; second++)
        {
            Engine.Play(1);
            labels.Add(Engine.Label.Split('\n')[0]);
        }
        Check(Recorded("RESULT_") == 4 && Recorded("damage_dealt") > 0);
        Check(labels.Count > 1 && labels.All(label => label.EndsWith("source: Service")));
        Check(Engine.Scene.Count == 2 && Engine.ShapeCount > 2 * Engine.Frame);
    }

    public static void PauseAndSceneChangesStopNothing()
    {
        Begin();
        Time.timeScale = 0;
        Engine.LoadScene();
        Client.EndEncounter(Result.Won, 0.99f);
        Engine.Play(1);
        Check(Recorded("\"margin\":0.99,") == 1 && Engine.UndisposedCount == 0);
    }

    public static void ADestroyedOwnerGetsNoCallback()
    {
        var owner = Add<Wolf>();
        Client.BeginEncounter(owner, Ready.Add);
        Engine.Play(Engine.FrameSeconds);
        Engine.Destroy(owner);
        Engine.Play(5);
        Check(Ready.Count == 0 && Client.Encounter == null && Recorded("RESULT_") == 0);
    }

    public static void NoOwnerIsNotADestroyedOne()
    {
        Client.BeginEncounter(null, Ready.Add);
        Engine.Play(3.5);
        Check(Ready.Single().Source == Source.Service);
    }

    public static void FightsStillBeginAfterLoggingOut()
    {
        Players.LogIn("player-1", "");
        Begin();
        Client.Close();
        Check(Begin().Source == Source.Service && Client.Player != "player-1");
    }

    public static void TheComponentEndsOnlyItsOwnEncounter()
    {
        var first = Add<EvenmatchEncounter>();
        first.content = "den";
        first.onReady.AddListener(Ready.Add);
        Engine.Play(1);
        Check(Ready.Single() == first.Encounter && Engine.Calls.Any(call => call.Contains("\"content\":\"den\"")));
        first.Win();
        first.Begin();
        first.Lose();
        Engine.Play(1);
        Check(Ready.Count == 1 && Recorded("RESULT_WON") == 1 && Client.Encounter == null);
        var second = Add<EvenmatchEncounter>();
        Engine.Play(1);
        Object.Destroy(first);
        Check(second.Encounter != null);
        second.Checkpoint(0.25f);
        second.Score(0.5f);
        Engine.Play(1);
        Check(Recorded("RESULT_SCORED") == 2 && Recorded("RESULT_") == 3);
    }

    public static void TheComponentContinuesAfterASceneChangeOrARestart()
    {
        var first = Add<EvenmatchEncounter>();
        Engine.Play(1);
        string id = first.Encounter.Id;
        foreach (Action leave in new Action[] { Engine.LoadScene, Restart })
        {
            leave();
            Add<EvenmatchEncounter>().onReady.AddListener(Ready.Add);
            Engine.Play(1);
        }
        Engine.All<EvenmatchEncounter>().Single().Win();
        Engine.Play(1);
        Check(Ready.Count(each => each.Id == id) == 2 && Recorded("RESULT_WON") == 1 && Recorded("RESULT_") == 1);
    }

    public static void TheComponentQuitsForAnotherContentOrANewTry()
    {
        for (int visit = 0; visit < 3; visit++)
        {
            Engine.LoadScene();
            var fight = Add<EvenmatchEncounter>();
            fight.content = visit == 0 ? "den" : "cave";
            fight.continueIfOpen = visit < 2;
            Engine.Play(1);
            Check(Recorded("RESULT_QUIT") == visit);
        }
    }

    public static void ASlotThatIsLoadedTwiceCountsOnce()
    {
        Begin();
        Agent wolf = Client.NextAgent("wolf");
        wolf.AddStat("damage_dealt", 7);
        string slot = SaveSlots.Save();
        for (int load = 0; load < 2; load++)
        {
            Restart();
            Check(SaveSlots.Load(slot).Single().Id == wolf.Id);
            Client.EndEncounter(Result.Won);
            Engine.Play(1);
        }
        Check(Recorded("RESULT_WON") == 1 && Recorded("RESULT_") == 1 && Recorded("FATE_SURVIVED") == 1);
    }

    public static void AHordeWithNoServerEasesAndIsRemembered()
    {
        Asset.url = "";
        Asset.fallback = new TextAsset(fallback);
        var horde = Add<Horde>();
        horde.wolfPrefab = new Wolf();
        Engine.Play(1);
        float first = Client.Encounter.OpponentLevel;
        for (int minute = 0; minute < 3; minute++) horde.OnMinuteOver(0.1f);
        Restart();
        Check(Client.Encounter.OpponentLevel < first - 0.1 && Client.Agents.Count == 40 && Engine.RequestCount == 0);
    }

    public static void APartyPlaysWithTickets()
    {
        GameClient guest = Players.Guest(2);
        Begin();
        Client.EndEncounter(Result.Cancelled);
        Check(Party.Join(guest, Client.Player) == "");
        Engine.Play(2);
        string ticket = Party.Join(guest, Client.Player);
        Party.Fight(new List<string> { ticket }, Ready.Add);
        Engine.Play(1);
        Client.EndEncounter(Result.Won);
        Engine.Play(1);
        Check(ticket != "" && Ready[1].Source == Source.Service && Recorded(ticket) == 1);
    }

    public static void QuittingSendsTheLastRequestsAndLeavesNothing()
    {
        Add<LastWords>();
        Begin();
        Client.EndEncounter(Result.Won);
        Engine.Quit();
        Check(Recorded("RESULT_WON") == 1);
        Check(Client.IsClosed && EvenmatchHost.Open(null).IsClosed && Engine.Scene.Count == 0);
    }

    public static void QuittingDoesNotWaitLongForASilentService()
    {
        Begin();
        Client.EndEncounter(Result.Won);
        Engine.IsNetworkSilent = true;
        double started = Engine.Now;
        Engine.Quit();
        Check(Engine.Now - started > 0.4 && Engine.Now - started < 0.6 && Engine.UndisposedCount == 0);
        Engine.IsNetworkSilent = false;
        EnterPlayMode();
        Begin();
        Check(Recorded("RESULT_WON") == 1);
    }

    public static void PlayModeTwiceGivesTheSamePlayerANewClient()
    {
        Begin();
        GameClient first = Client;
        Restart();
        Check(Begin().Source == Source.Saved && Client != first && Client.Player == first.Player && Recorded("RESULT_QUIT") == 1);
        Check(Engine.QuitHandlerCount == 1 && Engine.All<EvenmatchHost>().Count == 1);
    }

    public static void RecompilingInPlayModeStillQuitsCleanly()
    {
        Add<LastWords>();
        Begin();
        Engine.ReloadScripts(typeof(EvenmatchHost).Assembly);
        Check(Client.Encounter.Id == Ready[0].Id && Begin().Source == Source.Saved);
        int hostCount = Engine.All<EvenmatchHost>().Count;
        Engine.Quit();
        Check(Engine.Scene.Count == 0 && hostCount == 1);
    }

    public static void ADestroyedHostIsReplaced()
    {
        Begin();
        Object.Destroy(Engine.All<EvenmatchHost>().Single().gameObject);
        Check(Engine.UndisposedCount == 0 && Client.Encounter.Id == Ready[0].Id && Begin().Source == Source.Saved);
    }

    public static void SuspendingSavesAtOnce()
    {
        Begin();
        Agent wolf = Client.NextAgent("wolf");
        foreach (bool isPause in new[] { true, false })
        {
            wolf.SetStat("damage_dealt", isPause ? 1234.5f : 5432.5f);
            Engine.Broadcast(isPause ? "OnApplicationPause" : "OnApplicationFocus", isPause);
            Check(File.ReadAllText(SavedFiles().Single()).Contains(isPause ? "1234.5" : "5432.5"));
        }
    }

    public static void TheWebKeepsItsPlayerInPreferences()
    {
        Engine.Platform = RuntimePlatform.WebGLPlayer;
        Begin();
        string player = Client.Player;
        double started = Engine.Now;
        Engine.Quit();
        Check(Engine.Now - started < 0.005 && SavedFiles().Length == 0);
        EnterPlayMode();
        Check(player != "" && Client.Player == player);
    }

    public static void APlatformWithNoFolderUsesPreferences()
    {
        Engine.Folder = "";
        Begin();
        Check(Engine.Preferences.Values.Single().Contains(Client.Player) && Client.Player != "");
    }

    public static void FullPreferencesStopNothing()
    {
        Engine.Platform = RuntimePlatform.WebGLPlayer;
        PlayerPrefs.SetString("the game's own", new string('x', 1 << 20));
        Check(Begin().Source == Source.Service);
        Said("cannot be saved");
    }

    public static void ALongOutageLeavesMostOfThePreferencesToTheGame()
    {
        Engine.Platform = RuntimePlatform.WebGLPlayer;
        PlayerPrefs.SetString("the game's own", new string('x', 800000));
        Begin();
        for (int minute = 0; minute < 12; minute++)
        {
            Client.NextWave(400).ForEach(wolf => Client.Report(wolf));
            Client.Checkpoint(0.5);
        }
        Engine.IsNetworkSilent = true;
        Restart();
        Engine.IsNetworkSilent = false;
        Check(Client.Encounter != null);
        Engine.Play(3);
        Check(Recorded("RESULT_SCORED") == 12 && Recorded("FATE_DIED") > 400 && Recorded("FATE_DIED") < 1000);
    }

    public static void PlayersAndSlotsAreKeptApart()
    {
        GameClient one = Players.Guest(1), two = Players.Guest(2);
        Players.LogIn("../a/b:\"CON\" " + new string('x', 80), "");
        Check(Begin().Source == Source.Service && one.Player != "" && one.Player != two.Player);
        Check(SavedFiles().Length == 3 && SavedFiles().All(path => Path.GetFileName(path).Length == 21));
        Check(Players.Guest(1).Player == one.Player && one.IsClosed && !two.IsClosed);
        Said("already had a client");
    }

    public static void ACallbackMayDoAnything()
    {
        var owner = Add<Wolf>();
        Client.BeginEncounter(owner, encounter =>
        {
            Client.BeginEncounter(owner, Ready.Add);
            Client.Close();
            Players.Guest(3);
            throw new InvalidOperationException("the game's own fault");
        });
        GameClient other = Players.Guest(2);
        other.BeginEncounter(owner, encounter => Object.Destroy(Engine.All<EvenmatchHost>().Single()));
        Engine.Play(2);
        Check(Ready.Count == 0 && other.IsClosed);
        Said("the game's own fault");
    }

    public static void RequestsThatTimeOutAreDisposedOf()
    {
        Engine.IsNetworkSilent = true;
        Asset.fallback = new TextAsset(fallback);
        Time.timeScale = 0;
        Check(Begin().Source == Source.Fallback && Client.NextAgent("wolf").Source == Source.Fallback);
        Engine.Play(30);
        Check(Engine.RequestCount > 2 && Engine.UndisposedCount <= 1);
        Said("timed out");
    }

    public static void ALongFrameTimesNothingOut()
    {
        Engine.IsNetworkSilent = true;
        Client.BeginEncounter(Add<Wolf>(), Ready.Add);
        Engine.Play(0.1);
        Engine.Now += 3600;
        Engine.Play(0.1);
        Check(Engine.RequestCount == 1 && Engine.UndisposedCount == 1);
    }

    public static void RequestsThatFailAreDisposedOf()
    {
        var replies = new Dictionary<string, Http>
        {
            ["Cannot connect"] = new Http { Body = "Cannot connect" },
            ["HTTP 502"] = new Http { Status = 502 },
            ["Redirect limit"] = new Http { Status = 307 },
            ["too large"] = new Http { Status = 200, Body = new string(' ', (16 << 20) + 1) },
        };
        foreach (var reply in replies)
        {
            Engine.Reply = reply.Value;
            EvenmatchHost.Client = null;
            Check(Begin().Source == Source.None);
            Client.Close();
            Engine.Play(0.1);
            Check(Engine.UndisposedCount == 0);
            Said(reply.Key);
        }
    }

    public static void RetryAfterIsObeyed()
    {
        Engine.Reply = new Http { Status = 429, RetryAfter = "60" };
        Begin();
        Engine.Play(50);
        Check(Engine.RequestCount == 1);
    }

    public static void AnInsecureConnectionNamesTheSetting()
    {
        Engine.RefusesHttp = true;
        Check(Begin().Source == Source.None);
        Engine.Play(60);
        Check(Engine.RequestCount == 1);
        Said("Allow downloads over HTTP");
    }

    public static void MissingAssetsStopNothing()
    {
        Engine.Destroy(Asset.fallback = new TextAsset(fallback));
        Check(EvenmatchSettings.Load().Fallback == "");
        Engine.Assets.Clear();
        Check(Begin().Source == Source.None && Client.NextAgent("wolf").Trait("health", 7) == 7 && Engine.RequestCount == 0);
        Said("Create > Evenmatch Settings");
    }

    public static void AnIdleFrameMakesNoGarbage()
    {
        Begin();
        Client.NextAgent("wolf").AddStat("damage_dealt", 1);
        Engine.Play(12);
        var update = (Action)Delegate.CreateDelegate(typeof(Action), Engine.All<EvenmatchHost>().Single(), "Update");
        update();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int frame = 0; frame < 1000; frame++)
        {
            Engine.Now += Engine.FrameSeconds;
            update();
        }
        Check(GC.GetAllocatedBytesForCurrentThread() == before);
    }

    sealed class LastWords : MonoBehaviour
    {
        void OnDestroy() => EvenmatchHost.Open(EvenmatchSettings.Load()).Report(Client.NextAgent("wolf"));
    }

    static void EnterPlayMode() => Engine.EnterPlayMode(typeof(EvenmatchHost).Assembly);

    static void Restart()
    {
        Engine.Quit();
        EnterPlayMode();
    }

    static T Add<T>() where T : Component => new GameObject("Test").AddComponent<T>();

    static Encounter Begin()
    {
        Ready.Clear();
        Client.BeginEncounter(Add<Wolf>(), Ready.Add);
        Engine.Play(3.5);
        return Ready.Single();
    }

    // How many events with this text the server took. A notice about one would be a line in the console.
    static int Recorded(string text) => Engine.Calls.Where(call => call.Contains("\"acknowledged\""))
        .SelectMany(call => Regex.Matches(call, @"\{""number"":.*?\}(?=,\{""number""|\]\} )").Cast<Match>())
        .Select(match => match.Value).Distinct().Count(each => each.Contains(text));

    static string[] SavedFiles() => Directory.GetFiles(Engine.Folder, "*", SearchOption.AllDirectories);

    static void Said(string text, [CallerLineNumber] int line = 0)
    {
        Check(Engine.Console.Count == 1 && Engine.Console[0].Contains(text), line);
        Engine.Console.Clear();
    }

    static void Check(bool holds, [CallerLineNumber] int line = 0)
    {
        if (holds) return;
        var calls = Engine.Calls.Select(call => call.Substring(0, Math.Min(call.Length, 300)));
        throw new Exception($"line {line}\n{string.Join("\n", Engine.Console.Concat(calls))}");
    }
}
