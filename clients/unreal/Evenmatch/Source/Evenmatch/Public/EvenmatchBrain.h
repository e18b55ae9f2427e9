#pragma once

#include "CoreMinimal.h"
#include "UObject/Object.h"
#include <functional>
#include "EvenmatchBrain.generated.h"

/** One agent's brain, from a rung of a ladder. It has a memory, so give each agent its own. */
UCLASS(BlueprintType)
class EVENMATCH_API UEvenmatchBrain : public UObject
{
	GENERATED_BODY()

public:
	/** Returns the action. Sensor n is bit n of Sensors. */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	int32 Step(int32 Sensors);

	/** From 0, the weakest. */
	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	int32 RungIndex = 0;

	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	int32 RungCount = 0;

	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	FString RungName;

private:
	friend class UEvenmatchEncounter;

	std::function<uint32(uint32)> Inner;
};
