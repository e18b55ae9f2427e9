#pragma once

#include "CoreMinimal.h"
#include "EvenmatchBrain.h"
#include "EvenmatchTypes.h"
#include "UObject/Object.h"
#include <memory>
#include "EvenmatchEncounter.generated.h"

namespace Evenmatch
{
struct FEncounter;
}

/** One attempt that is won, lost or scored. */
UCLASS(BlueprintType)
class EVENMATCH_API UEvenmatchEncounter : public UObject
{
	GENERATED_BODY()

public:
	UFUNCTION(BlueprintPure, Category = "Evenmatch")
	double GetKnob(const FString& Name, double DefaultValue) const;

	/** Null unless the game has a ladder for that side, and this device has a rung of it. A seed of 0 plays differently each time. */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	UEvenmatchBrain* NewBrain(bool bForAlly = false, int32 Seed = 0);

	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	FString Id;

	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	EEvenmatchSource Source = EEvenmatchSource::None;

	/** From 0 to 1. */
	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	double OpponentLevel = 0.0;

	/** From 0 to 1. */
	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	double AllyLevel = 0.0;

	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	double WinChance = 0.0;

	/** The game's range is too narrow to reach the target for this player. */
	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	bool bIsSaturated = false;

	/** The player's arm of the game's experiment when it began. Empty if there is none. */
	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	FString Arm;

private:
	friend class UEvenmatchClient;

	std::shared_ptr<const Evenmatch::FEncounter> Inner;
};
