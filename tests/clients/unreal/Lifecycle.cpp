// Runs one scenario of the adapter, on the fake engine, against the service at a URL.

#include "Expect.h"

namespace Lifecycle
{
struct FRunningGame
{
	explicit FRunningGame(int32 PieInstance = 0, bool bIsServer = false)
	{
		Instance->FakeContext.PIEInstance = PieInstance;
		Instance->bFakeIsServer = bIsServer;
		Instance->FakeSubsystem = Subsystem;
		FSubsystemCollectionBase Collection;
		Subsystem->Initialize(Collection);
	}

	~FRunningGame() { Subsystem->Deinitialize(); }

	TObjectPtr<UGameInstance> Instance = NewObject<UGameInstance>();
	UEvenmatchSubsystem* Subsystem = NewObject<UEvenmatchSubsystem>(Instance);
};

/** The world is paused throughout, and garbage is collected every frame. */
static void Play(int FrameCount = 8)
{
	for (int Frame = 0; Frame < FrameCount; ++Frame)
	{
		CollectGarbage();
		GNowSeconds += 0.25;
		FTSTicker::GetCoreTicker().Tick(0);
		while (GCurl.PendingCount()) GCurl.Pump();
	}
}

static void Say(const FString& Text)
{
	std::puts(Narrow(Text).c_str());
}

static void QuickStart()
{
	FRunningGame Game;
	const TObjectPtr<ADen> Den = NewObject<ADen>(Game.Instance);
	Den->StartFight();
	Play();
	EXPECT(Den->Wolf->Source == EEvenmatchSource::Service && !Den->Wolf->Id.IsEmpty());
	EXPECT(Den->WolfHealth == Den->Wolf->GetTrait(u"health", -1));
	Den->OnWolfBit(35);
	Den->OnWolfDied();
	Play();
	Say(Game.Subsystem->GetClient()->GetPlayer());
}

static void BlueprintNode()
{
	FRunningGame Game;
	TObjectPtr<AActor> Actor = NewObject<AActor>(Game.Instance);
	std::vector<double> Levels;
	const auto Begin = [&](double Level)
	{
		FEvenmatchBrief Brief;
		Brief.OpponentLevel = Level;
		UEvenmatchBeginEncounter* const Node = UEvenmatchBeginEncounter::BeginEncounter(Actor, nullptr, Brief);
		Node->Ready.Bound = [&](UEvenmatchEncounter* Encounter)
		{
			Levels.push_back(Encounter->OpponentLevel);
			for (int32 Slot = 1; Slot < 4; ++Slot) Game.Subsystem->StartClient(u"", u"", Slot);
		};
		Node->Activate();
		return TWeakObjectPtr<UObject>(Node);
	};
	const TWeakObjectPtr<UObject> Replaced = Begin(0.25), Fired = Begin(1);
	Play();
	EXPECT(Levels == std::vector{1.0} && !Replaced.IsValid() && !Fired.IsValid());
	EXPECT(Game.Subsystem->GetClient()->GetEncounter()->GetKnob(u"wolf_count", 0) == 12);
	const TWeakObjectPtr<UObject> Orphaned = Begin(0.5);
	Play(1);
	Actor = nullptr;
	Play();
	EXPECT(Levels.size() == 1 && !Orphaned.IsValid() && !Game.Subsystem->GetClient()->GetEncounter());
	Say(Game.Subsystem->GetClient()->GetPlayer());
}

static void StopInFlight()
{
	TObjectPtr<UEvenmatchAgent> Kept;
	{
		FRunningGame Game;
		UEvenmatchClient* const Client = Game.Subsystem->GetClient();
		Client->BeginEncounter(nullptr, nullptr);
		Play();
		Kept = Client->NextAgent(u"wolf");
		Client->NextAgent(u"wolf")->Report();
		GIsGameThread = false;
		FCoreDelegates::ApplicationWillEnterBackgroundDelegate.Broadcast();
		EXPECT(GCurl.PendingCount() == 0);
		GIsGameThread = true;
		FCoreDelegates::ApplicationWillEnterBackgroundDelegate.Broadcast();
		EXPECT(GCurl.PendingCount() > 0);
		Say(Client->GetPlayer());
	}
	CollectGarbage();
	EXPECT(GObjects.size() == 1 && GCurl.PendingCount() > 0);
	FCoreDelegates::ApplicationWillDeactivateDelegate.Broadcast();
	FCoreDelegates::ApplicationWillEnterBackgroundDelegate.Broadcast();
	Kept->SetStat(u"score", Kept->GetTrait(u"health", 0));
	Kept->Report();
}

static void SaveAndContinue()
{
	FString Suspended, WolfId;
	{
		FRunningGame Game;
		TObjectPtr<ADen> Den = NewObject<ADen>(Game.Instance);
		Den->StartFight();
		Play();
		Den->OnWolfBit(35);
		WolfId = Den->Wolf->Id;
		Den = nullptr;
		Play();
	}
	FRunningGame Game;
	UEvenmatchClient* const Client = Game.Subsystem->GetClient();
	EXPECT(Client->GetEncounter() && Client->GetAgents().Num() == 1);
	Suspended = Client->Suspend();
	for (int Load = 0; Load < 2; ++Load)
	{
		LoadWolf(Client, Suspended, WolfId)->Report();
		Client->EndEncounter(EEvenmatchResult::Won);
		Play();
	}
	Say(Client->GetPlayer());
}

static void NoServer()
{
	GetMutableDefault<UEvenmatchSettings>()->Url = u"";
	FRunningGame Game;
	UEvenmatchClient* const Client = Game.Subsystem->GetClient();
	Client->BeginEncounter(nullptr, nullptr);
	Play(1);
	const int32 First = NextRound(Client, 1).Num();
	int32 Last = 0;
	for (int Round = 0; Round < 6; ++Round) Last = NextRound(Client, 1).Num();
	EXPECT(First > 0 && Last > First && Client->GetAgents().Num() > Last && !GCurl.PendingCount());
	FEvenmatchBrief Brief;
	Brief.OpponentLevel = 1;
	UEvenmatchEncounter* const Encounter = Client->CheckpointWithBrief(1, Brief);
	UEvenmatchBrain* const Brain = Encounter->NewBrain();
	EXPECT(Brain->RungName == u"echo" && Brain->Step(1) == 1 && Brain->Step(0) == 0 && !Encounter->NewBrain(true));
}

static void BrainVectors()
{
	using namespace Evenmatch;
	FUtf8 Text;
	ReadWholeFile(u"brain-vectors.json", Text);
	for (const FJson& Case : ParseJson(Text)["cases"].Children())
	{
		EXPECT(HasSoundBrain(Case));
		uint32 State = 0;
		for (const FJson& Step : Case["steps"].Items())
		{
			auto Draw = Step["draws"].Items().begin();
			const uint32 Action = StepBrain(Case["brain"], State, static_cast<uint32>(Step["sensors"].Number()), [&] { return (Draw++)->Number(); });
			std::printf("%u %u\n", State, Action);
		}
	}
}

static void Party()
{
	FRunningGame Game;
	UEvenmatchClient *const Host = Game.Subsystem->GetClient(), *const Guest = Game.Subsystem->StartClient(u"", u"", 1);
	Play();
	EXPECT(Guest->TicketFor(Host->GetPlayer()).IsEmpty());
	Play();
	FEvenmatchBrief Brief;
	Brief.Teammates.Add(Guest->TicketFor(Host->GetPlayer()));
	Brief.Conditions.Add({u"rain", -1});
	Host->BeginEncounter(nullptr, nullptr, Brief);
	Play();
	EXPECT(Narrow(Host->Suspend()).find(R"("conditions":{"rain":-1})") != std::string::npos);
	Host->EndEncounter(EEvenmatchResult::Scored, -1, false, 0.25);
	Play();
	Say(Guest->GetPlayer());
}

static void FailedRequests()
{
	GFailsAfterStatus = true;
	FRunningGame Game;
	UEvenmatchClient* const Client = Game.Subsystem->GetClient();
	Client->BeginEncounter(nullptr, nullptr);
	Play(16);
	EXPECT(Client->IsOffline() && Client->GetEncounter()->Source == EEvenmatchSource::Fallback);
}

static void Players()
{
	const auto Identify = []
	{
		GCommandLine = u"";
		FRunningGame First(0), Second(1);
		GCommandLine = u"GameUserSettingsINI=PIEGameUserSettings1";
		FRunningGame OtherProcess(0);
		const std::vector<UEvenmatchClient*> Clients{First.Subsystem->GetClient(), Second.Subsystem->GetClient(),
			OtherProcess.Subsystem->GetClient(), First.Subsystem->StartClient(u"", u"", 1)};
		Play();
		std::set<std::string> Ids;
		for (UEvenmatchClient* Client : Clients) Ids.insert(Narrow(Client->GetPlayer()));
		return Ids;
	};
	const std::set<std::string> Ids = Identify();
	EXPECT(Ids.size() == 4 && !Ids.contains(""));
	// As if each had crashed between deleting its file and moving the new one.
	for (const auto& File : std::vector<std::filesystem::path>(std::filesystem::directory_iterator("Saved/Evenmatch"), {}))
	{
		std::filesystem::rename(File, File.string() + ".new");
	}
	EXPECT(Identify() == Ids);
}

static void DedicatedServer(const FString& Token)
{
	FRunningGame Game(0, true);
	Play();
	EXPECT(!std::filesystem::exists("Saved"));
	for (const TCHAR* Player : {u"../Zoë 🐺", u"../zoë 🐺"})
	{
		UEvenmatchClient* const Client = Game.Subsystem->StartClient(Player, Token);
		EXPECT(Client == Game.Subsystem->StartClient(Player, u"") && Narrow(Client->GetPlayer()) == Narrow(Player));
		Client->BeginEncounter(nullptr, [Client](UEvenmatchEncounter*) { Client->NextAgent(u"wolf")->AddStat(u"damage_dealt"); });
		Play();
		Client->EndEncounter(EEvenmatchResult::Lost, 0.5);
		Say(Client->GetPlayer());
	}
}

static void BadSettings()
{
	UEvenmatchSettings& Settings = *GetMutableDefault<UEvenmatchSettings>();
	Settings.WaitSeconds = std::nan("");
	Settings.TimeoutSeconds = -1;
	Settings.PoolSize = -1;
	Settings.PublicKey = Settings.PublicKey + u"\r\n";
	const auto SourceOfEncounter = []
	{
		FRunningGame Game;
		Game.Subsystem->GetClient()->BeginEncounter(nullptr, nullptr);
		Play();
		return Game.Subsystem->GetClient()->GetEncounter()->Source;
	};
	EXPECT(SourceOfEncounter() == EEvenmatchSource::Service);
	Play(1);
	std::filesystem::remove_all("Saved");
	Settings.Url = u"127.0.0.1:7611";
	EXPECT(SourceOfEncounter() == EEvenmatchSource::Fallback);
	std::filesystem::remove_all("Evenmatch");
	Settings.Game = u"";
	EXPECT(SourceOfEncounter() == EEvenmatchSource::None);

	FRunningGame Ended;
	Ended.Subsystem->Deinitialize();
	UEvenmatchClient* const Late = Ended.Subsystem->GetClient();
	Late->BeginEncounter(nullptr, nullptr);
	Late->NextAgent(u"")->Report();
	Late->EndEncounter(EEvenmatchResult::Won);
	EXPECT(Late->NextAgent(u"wolf")->GetTrait(u"health", 7) == 7 && Late->IsOffline() && !GCurl.PendingCount());
	UEvenmatchBeginEncounter::BeginEncounter(nullptr, nullptr, {})->Activate();
}
}

int main(int, char** Arguments)
{
	using namespace Lifecycle;
	UEvenmatchSettings& Settings = *GetMutableDefault<UEvenmatchSettings>();
	Settings.Game = u"forest";
	Settings.Url = Widen(Arguments[2]);
	Settings.PublicKey = Widen(Arguments[3]);
	Settings.TimeoutSeconds = 120;
	Evenmatch::FUtf8 Fallback;
	Evenmatch::ReadWholeFile(u"Evenmatch/Fallback.json", Fallback);
	const std::map<std::string, std::function<void()>> Scenarios{{"QuickStart", QuickStart}, {"BlueprintNode", BlueprintNode},
		{"StopInFlight", StopInFlight}, {"Players", Players}, {"BadSettings", BadSettings}, {"FuzzParser", Fuzz::Parser},
		{"FailedRequests", FailedRequests}, {"SaveAndContinue", SaveAndContinue}, {"NoServer", NoServer}, {"Party", Party},
		{"BrainVectors", BrainVectors},
		{"DedicatedServer", [&] { DedicatedServer(Widen(Arguments[4])); }}, {"FuzzClient", [&] { Fuzz::WholeClient(Fallback); }}};
	Scenarios.at(Arguments[1])();
	Play(1);
	EXPECT(GObjects.empty() && FTSTicker::GetCoreTicker().Tickers.empty());
	for (const std::string& Line : GWarnings) std::puts(Line.c_str());
}
