#pragma once

#include "CoreMinimal.h"
#include "EvenmatchTypes.generated.h"

/** Where an agent or an encounter came from. */
UENUM(BlueprintType)
enum class EEvenmatchSource : uint8
{
	Service,
	/** The device, from what the service last said. */
	Saved,
	/** The device, from the fallback file. */
	Fallback,
	/** There was nothing to go on, so the game's own defaults apply. */
	None
};

UENUM(BlueprintType)
enum class EEvenmatchFate : uint8
{
	Died,
	/** It left play alive. */
	Survived,
	/** It was never put into play, so it is not scored. */
	Unused
};

UENUM(BlueprintType)
enum class EEvenmatchResult : uint8
{
	Won,
	Lost,
	/** The player left, or reloaded a save. */
	Quit,
	/** Never played, or cut short by the game. It counts as neither a win nor a loss. */
	Cancelled,
	/** Neither won nor lost. It takes a score. */
	Scored
};

/** What the game asks of one encounter. A negative number leaves that matter to the game file. */
USTRUCT(BlueprintType)
struct EVENMATCH_API FEvenmatchBrief
{
	GENERATED_BODY()

	/** The map, boss or mode. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Evenmatch")
	FString Content;

	/** Between 0 and 1. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Evenmatch")
	double TargetWinRate = -1.0;

	/** Fixes this level, from 0 to 1. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Evenmatch")
	double OpponentLevel = -1.0;

	/** Fixes this level, from 0 to 1. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Evenmatch")
	double AllyLevel = -1.0;

	/** Narrows the opponent level, as a Hard menu would. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Evenmatch")
	double MinOpponentLevel = -1.0;

	/** Narrows the opponent level, as an Easy menu would. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Evenmatch")
	double MaxOpponentLevel = -1.0;

	/** A ticket from each of the others in the party. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Evenmatch")
	TArray<FString> Teammates;

	/** The values of the game file's conditions, by name. */
	UPROPERTY(EditAnywhere, BlueprintReadWrite, Category = "Evenmatch")
	TMap<FString, double> Conditions;
};
