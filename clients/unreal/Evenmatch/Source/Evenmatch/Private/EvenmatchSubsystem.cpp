#include "EvenmatchSubsystem.h"

#include "Core/EvenmatchCoreGameClient.h"
#include "Engine/Engine.h"
#include "Engine/GameInstance.h"
#include "EvenmatchPlatform.h"
#include "EvenmatchSettings.h"
#include "HAL/PlatformTime.h"
#include "Misc/CommandLine.h"
#include "Misc/CoreDelegates.h"
#include "Misc/Parse.h"
#include "Misc/Paths.h"
#include "Misc/SecureHash.h"
#include "UObject/Package.h"

namespace Evenmatch
{
static FSettings SettingsFromProject(const FString& Player, const FString& Key)
{
	const UEvenmatchSettings& Project = *GetDefault<UEvenmatchSettings>();
	FSettings Settings;
	Settings.Game = ToUtf8(Project.Game);
	Settings.Url = ToUtf8(Project.Url);
	Settings.Key = ToUtf8(Player.IsEmpty() && Key.IsEmpty() ? Project.PublicKey : Key);
	Settings.Player = ToUtf8(Player);
	for (const FString& Species : Project.Species)
	{
		Settings.Species.push_back(ToUtf8(Species));
	}
	Settings.PoolSize = Project.PoolSize;
	Settings.WaitSeconds = Project.WaitSeconds;
	Settings.TimeoutSeconds = Project.TimeoutSeconds;
	Settings.Seed = Project.Seed;
	if (Project.Game.IsEmpty())
	{
		WriteToOutputLog("Evenmatch: the settings name no game. Set it in Project Settings > Plugins > Evenmatch.");
	}
	// Evenmatch.Build.cs stages this file.
	const FString FallbackPath = FPaths::ProjectDir() / TEXT("Evenmatch/Fallback.json");
	if (!ReadWholeFile(FallbackPath, Settings.Fallback) || Settings.Fallback.empty())
	{
		UE_LOG(LogEvenmatch, Log, TEXT("Evenmatch: no fallback file was read from %s."), *FallbackPath);
	}
	return Settings;
}
}

void UEvenmatchSubsystem::Initialize(FSubsystemCollectionBase& Collection)
{
	Super::Initialize(Collection);
	bIsRunning = true;
	// Unlike a world's timers, the core ticker runs through pauses and changes of map.
	TickerHandle = FTSTicker::GetCoreTicker().AddTicker(FTickerDelegate::CreateUObject(this, &UEvenmatchSubsystem::TickClients));
	FCoreDelegates::ApplicationWillDeactivateDelegate.AddUObject(this, &UEvenmatchSubsystem::FlushClients);
	FCoreDelegates::ApplicationWillEnterBackgroundDelegate.AddUObject(this, &UEvenmatchSubsystem::FlushClients);
	const UEvenmatchSettings& Project = *GetDefault<UEvenmatchSettings>();
	if (Project.bStartAtLaunch && !Project.Game.IsEmpty() && !GetGameInstance()->IsDedicatedServerInstance())
	{
		GetClient();
	}
}

void UEvenmatchSubsystem::Deinitialize()
{
	bIsRunning = false;
	FTSTicker::GetCoreTicker().RemoveTicker(TickerHandle);
	FCoreDelegates::ApplicationWillDeactivateDelegate.RemoveAll(this);
	FCoreDelegates::ApplicationWillEnterBackgroundDelegate.RemoveAll(this);
	for (UEvenmatchClient* const Client : Clients)
	{
		Client->Close();
	}
	Clients.Reset();
	Super::Deinitialize();
}

UEvenmatchClient* UEvenmatchSubsystem::GetClient()
{
	if (!OwnClient || OwnClient->GetCore().IsClosed())
	{
		OwnClient = StartClient(FString(), FString());
	}
	return OwnClient;
}

UEvenmatchClient* UEvenmatchSubsystem::StartClient(const FString& Player, const FString& Key, int32 Slot)
{
	if (!bIsRunning)
	{
		return NewObject<UEvenmatchClient>(this);
	}
	const FString StatePath = StatePathOf(Player, Slot);
	for (UEvenmatchClient* const Client : Clients)
	{
		if (!Client->GetCore().IsClosed() && Client->StatePath == StatePath)
		{
			if (!Key.IsEmpty())
			{
				Client->SetKey(Key);
			}
			return Client;
		}
	}
	UEvenmatchClient* const Started = NewObject<UEvenmatchClient>(this);
	Started->StatePath = StatePath;
	Started->Inner = std::make_shared<Evenmatch::FGameClient>(Evenmatch::EngineHost(Evenmatch::SettingsFromProject(Player, Key), StatePath));
	Clients.Add(Started);
	return Started;
}

bool UEvenmatchSubsystem::TickClients(float /*DeltaSeconds*/)
{
	Clients.RemoveAll([](const TObjectPtr<UEvenmatchClient>& Client) { return Client->GetCore().IsClosed(); });
	// By index, since a callback may start another client.
	for (int32 Index = 0; Index < Clients.Num(); ++Index)
	{
		Clients[Index]->Inner->Tick(FPlatformTime::Seconds());
	}
	return true;
}

void UEvenmatchSubsystem::FlushClients()
{
	// Some platforms announce a suspension from another thread. The last periodic save then has to do.
	if (IsInGameThread())
	{
		for (UEvenmatchClient* const Client : Clients)
		{
			Client->Flush();
		}
	}
}

/** A hash, since a player's id may be any text, and both FString and some file systems ignore case. */
FString UEvenmatchSubsystem::StatePathOf(const FString& Player, int32 Slot) const
{
	Evenmatch::FUtf8 Identity = Evenmatch::Quote(Evenmatch::ToUtf8(GetDefault<UEvenmatchSettings>()->Game))
		+ Evenmatch::Quote(Evenmatch::ToUtf8(Player)) + Evenmatch::NumberText(Player.IsEmpty() ? Slot : 0);
#if WITH_EDITOR
	// The windows of a multiplayer session share one Saved folder. Those in the editor's process are
	// numbered, and each of the others is launched with a settings file of its own.
	const FWorldContext* const Context = GetGameInstance()->GetWorldContext();
	FString OwnSettingsFile;
	FParse::Value(FCommandLine::Get(), TEXT("GameUserSettingsINI="), OwnSettingsFile);
	Identity += ' ' + Evenmatch::NumberText(Context ? Context->PIEInstance : 0) + ' ' + Evenmatch::ToUtf8(OwnSettingsFile);
#endif
	const FString Name = FMD5::HashBytes(reinterpret_cast<const uint8*>(Identity.data()), static_cast<int32>(Identity.size()));
	return FPaths::ProjectSavedDir() / TEXT("Evenmatch") / (Name + TEXT(".json"));
}
