#pragma once

#include "CoreMinimal.h"
#include "EvenmatchAgent.h"
#include "EvenmatchEncounter.h"
#include "UObject/Object.h"
#include "UObject/ObjectPtr.h"
#include <memory>
#include <vector>
#include "EvenmatchClient.generated.h"

/** One player's client, from the Evenmatch subsystem. Use it on the game thread. */
UCLASS(BlueprintType)
class EVENMATCH_API UEvenmatchClient : public UObject
{
	GENERATED_BODY()

public:
	/**
	 * Calls back once, in a later frame, after one round trip on a kept connection. An encounter that is still open
	 * ends as a quit. If Owner is destroyed first, there is no callback and no encounter. Owner may be
	 * null, for a callback that is safe at any time.
	 */
	void BeginEncounter(
		const UObject* Owner, TFunction<void(UEvenmatchEncounter*)> OnReady, const FEvenmatchBrief& Brief = FEvenmatchBrief());

	/**
	 * Also reports the agents in play, apart from those with no stats. One that was not ready yet is dropped.
	 * @param Margin How decisive it was, from 0 for by a hair to 1. Negative if you do not know.
	 * @param bAssisted The player used a continue or a booster.
	 * @param Score For the result Scored: a share of a win, from 0 to 1.
	 */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	void EndEncounter(EEvenmatchResult EncounterResult, double Margin = -1.0, bool bAssisted = false, double Score = -1.0);

	/** Ends one slice of endless play with a score from 0 to 1, and begins the next at once. Agents stay in play. */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	UEvenmatchEncounter* Checkpoint(double Score);

	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	UEvenmatchEncounter* CheckpointWithBrief(double Score, FEvenmatchBrief Brief);

	/** Returns at once, and never null. */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	UEvenmatchAgent* NextAgent(const FString& Species);

	/** A mix of the species that have a cost. The budget must buy 1 to 256 of the cheapest. */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	TArray<UEvenmatchAgent*> NextWave(double Budget);

	/** Those in play, oldest first. After a load, match them to your enemies by Id. */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	TArray<UEvenmatchAgent*> GetAgents();

	/** The encounter and its agents as text, for a save slot. Play may go on. */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	FString Suspend();

	/** Puts back what Suspend gave, and returns its encounter, if any. However often it is loaded, it counts once. */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	UEvenmatchEncounter* Resume(const FString& Suspended);

	/** This player's consent to be that one's teammate. It is empty until it has come, so ask again. */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	FString TicketFor(const FString& Holder);

	/** The one that is ready and has not ended, even if an earlier run began it, or null. */
	UFUNCTION(BlueprintPure, Category = "Evenmatch")
	UEvenmatchEncounter* GetEncounter() const;

	/** Empty until an anonymous player's first sign-in. Show it where support can ask for it. */
	UFUNCTION(BlueprintPure, Category = "Evenmatch")
	FString GetPlayer() const;

	UFUNCTION(BlueprintPure, Category = "Evenmatch")
	bool IsOffline() const;

	/** The token from your back end was refused: fetch another, and call Set Key. */
	UFUNCTION(BlueprintPure, Category = "Evenmatch")
	bool NeedsKey() const;

	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	void SetKey(const FString& Key);

	/** Saves now, and sends what is waiting. The subsystem calls it when the app is suspended. */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	void Flush();

	/** For a player who leaves. An open encounter stays open for their next run. */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	void Close();

private:
	friend class UEvenmatchSubsystem;

	Evenmatch::FGameClient& GetCore() const;
	TArray<UEvenmatchAgent*> Wrap(const std::vector<std::shared_ptr<Evenmatch::FAgent>>& Given) const;

	UPROPERTY(Transient)
	mutable TObjectPtr<UEvenmatchEncounter> LatestEncounter;

	mutable std::shared_ptr<Evenmatch::FGameClient> Inner;
	FString StatePath;
};
