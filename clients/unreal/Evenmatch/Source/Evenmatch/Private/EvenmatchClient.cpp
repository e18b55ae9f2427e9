#include "EvenmatchClient.h"

#include "Core/EvenmatchCoreGameClient.h"
#include "EvenmatchPlatform.h"
#include "UObject/Package.h"
#include "UObject/WeakObjectPtr.h"

namespace Evenmatch
{
template <auto Ours, auto Theirs>
constexpr bool AreAlike = static_cast<int>(Ours) == static_cast<int>(Theirs);

// The core's enums and the engine's are converted by casts.
static_assert(AreAlike<ESource::Service, EEvenmatchSource::Service> && AreAlike<ESource::Saved, EEvenmatchSource::Saved>
	&& AreAlike<ESource::Fallback, EEvenmatchSource::Fallback> && AreAlike<ESource::None, EEvenmatchSource::None>);
static_assert(AreAlike<EFate::Died, EEvenmatchFate::Died> && AreAlike<EFate::Survived, EEvenmatchFate::Survived>
	&& AreAlike<EFate::Unused, EEvenmatchFate::Unused>);
static_assert(AreAlike<EResult::Won, EEvenmatchResult::Won> && AreAlike<EResult::Lost, EEvenmatchResult::Lost>
	&& AreAlike<EResult::Quit, EEvenmatchResult::Quit> && AreAlike<EResult::Cancelled, EEvenmatchResult::Cancelled>
	&& AreAlike<EResult::Scored, EEvenmatchResult::Scored>);

/** Blueprints have no optional numbers. */
static FJson UnlessNegative(double Value)
{
	return Value < 0 ? FJson() : FJson(Value);
}

static FJson ToCoreBrief(const FEvenmatchBrief& Brief)
{
	FJson::FItems Teammates;
	for (const FString& Ticket : Brief.Teammates)
	{
		Teammates.push_back(ToUtf8(Ticket));
	}
	FJson Conditions;
	for (const auto& Condition : Brief.Conditions)
	{
		Conditions.Set(ToUtf8(Condition.Key), Condition.Value);
	}
	return FJson::Object({
		{"content", ToUtf8(Brief.Content)},
		{"targetWinRate", UnlessNegative(Brief.TargetWinRate)},
		{"opponentLevel", UnlessNegative(Brief.OpponentLevel)},
		{"allyLevel", UnlessNegative(Brief.AllyLevel)},
		{"minOpponentLevel", UnlessNegative(Brief.MinOpponentLevel)},
		{"maxOpponentLevel", UnlessNegative(Brief.MaxOpponentLevel)},
		{"teammates", Teammates},
		{"conditions", Conditions},
	});
}
}

/** One that the subsystem did not start is closed, and gives the game's own defaults. */
Evenmatch::FGameClient& UEvenmatchClient::GetCore() const
{
	if (!Inner)
	{
		Evenmatch::FSettings Settings;
		Settings.Url.clear();
		Inner = std::make_shared<Evenmatch::FGameClient>(Evenmatch::EngineHost(Settings, FString()));
		Inner->Close();
	}
	return *Inner;
}

void UEvenmatchClient::BeginEncounter(const UObject* Owner, TFunction<void(UEvenmatchEncounter*)> OnReady, const FEvenmatchBrief& Brief)
{
	// The core is ticked only through this object, so `this` outlives the callback.
	const auto CallBack = [this, Callback = MoveTemp(OnReady)]
	{
		if (Callback)
		{
			Callback(GetEncounter());
		}
	};
	const auto IsAlive = [bHasOwner = Owner != nullptr, WeakOwner = TWeakObjectPtr<const UObject>(Owner)]
	{
		return !bHasOwner || WeakOwner.IsValid();
	};
	GetCore().BeginEncounter(CallBack, Evenmatch::ToCoreBrief(Brief), IsAlive);
}

void UEvenmatchClient::EndEncounter(EEvenmatchResult EncounterResult, double Margin, bool bAssisted, double Score)
{
	GetCore().EndEncounter(static_cast<Evenmatch::EResult>(EncounterResult), Evenmatch::UnlessNegative(Margin), bAssisted, Evenmatch::UnlessNegative(Score));
}

UEvenmatchEncounter* UEvenmatchClient::Checkpoint(double Score)
{
	GetCore().Checkpoint(Score, {});
	return GetEncounter();
}

UEvenmatchEncounter* UEvenmatchClient::CheckpointWithBrief(double Score, FEvenmatchBrief Brief)
{
	GetCore().Checkpoint(Score, Evenmatch::ToCoreBrief(Brief));
	return GetEncounter();
}

UEvenmatchEncounter* UEvenmatchClient::Resume(const FString& Suspended)
{
	return GetCore().Resume(Evenmatch::ToUtf8(Suspended)) ? GetEncounter() : nullptr;
}

UEvenmatchEncounter* UEvenmatchClient::GetEncounter() const
{
	const Evenmatch::FEncounterPtr Open = GetCore().Encounter();
	if (Open && (!LatestEncounter || LatestEncounter->Inner != Open))
	{
		UEvenmatchEncounter* const Encounter = NewObject<UEvenmatchEncounter>();
		Encounter->Inner = Open;
		Encounter->Id = Evenmatch::FromUtf8(Open->Id);
		Encounter->Source = static_cast<EEvenmatchSource>(Open->Source);
		Encounter->OpponentLevel = Open->OpponentLevel;
		Encounter->AllyLevel = Open->AllyLevel;
		Encounter->WinChance = Open->Document["winChance"].Number();
		Encounter->bIsSaturated = Open->Document["saturated"].IsTrue();
		Encounter->Arm = Evenmatch::FromUtf8(Open->Document["arm"].Text());
		LatestEncounter = Encounter;
	}
	return Open ? LatestEncounter.Get() : nullptr;
}

TArray<UEvenmatchAgent*> UEvenmatchClient::Wrap(const std::vector<Evenmatch::FAgentPtr>& Given) const
{
	TArray<UEvenmatchAgent*> Agents;
	for (const Evenmatch::FAgentPtr& Each : Given)
	{
		UEvenmatchAgent* const Agent = NewObject<UEvenmatchAgent>();
		Agent->Inner = Each;
		Agent->Giver = Inner;
		Agent->Species = Evenmatch::FromUtf8(Each->Species);
		Agent->Id = Evenmatch::FromUtf8(Each->Id);
		Agent->Family = Evenmatch::FromUtf8(Each->Genome["family"].Text());
		Agent->Source = static_cast<EEvenmatchSource>(Each->Source);
		Agents.Add(Agent);
	}
	return Agents;
}

UEvenmatchAgent* UEvenmatchClient::NextAgent(const FString& Species) { return Wrap({GetCore().NextAgent(Evenmatch::ToUtf8(Species))})[0]; }
TArray<UEvenmatchAgent*> UEvenmatchClient::NextWave(double Budget) { return Wrap(GetCore().NextWave(Budget)); }
TArray<UEvenmatchAgent*> UEvenmatchClient::GetAgents() { return Wrap(GetCore().Agents()); }
FString UEvenmatchClient::Suspend() { return Evenmatch::FromUtf8(GetCore().Suspend()); }
FString UEvenmatchClient::TicketFor(const FString& Holder) { return Evenmatch::FromUtf8(GetCore().TicketFor(Evenmatch::ToUtf8(Holder))); }
FString UEvenmatchClient::GetPlayer() const { return Evenmatch::FromUtf8(GetCore().Player()); }
bool UEvenmatchClient::IsOffline() const { return GetCore().IsOffline(); }
bool UEvenmatchClient::NeedsKey() const { return GetCore().NeedsKey(); }
void UEvenmatchClient::SetKey(const FString& Key) { GetCore().SetKey(Evenmatch::ToUtf8(Key)); }
void UEvenmatchClient::Flush() { GetCore().Flush(); }
void UEvenmatchClient::Close() { GetCore().Close(); }
