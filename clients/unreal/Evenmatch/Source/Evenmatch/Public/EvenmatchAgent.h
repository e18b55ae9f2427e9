#pragma once

#include "CoreMinimal.h"
#include "EvenmatchTypes.h"
#include "UObject/Object.h"
#include <memory>
#include "EvenmatchAgent.generated.h"

namespace Evenmatch
{
struct FAgent;
class FGameClient;
}

/** One enemy. Keep it in a UPROPERTY or a Blueprint variable. Names are case-sensitive. */
UCLASS(BlueprintType)
class EVENMATCH_API UEvenmatchAgent : public UObject
{
	GENERATED_BODY()

public:
	UFUNCTION(BlueprintPure, Category = "Evenmatch")
	double GetTrait(const FString& Name, double DefaultValue) const;

	UFUNCTION(BlueprintPure, Category = "Evenmatch")
	FString GetChoice(const FString& Name, const FString& DefaultValue) const;

	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	void AddStat(const FString& Name, double Amount = 1.0);

	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	void SetStat(const FString& Name, double Total);

	/** Closes the agent with its stats. Only its first report counts. */
	UFUNCTION(BlueprintCallable, Category = "Evenmatch")
	void Report(EEvenmatchFate Fate = EEvenmatchFate::Died);

	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	FString Species;

	/** Keep it in your save, to find the agent again. Put it in bug reports, too. */
	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	FString Id;

	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	FString Family;

	UPROPERTY(BlueprintReadOnly, Category = "Evenmatch")
	EEvenmatchSource Source = EEvenmatchSource::None;

private:
	friend class UEvenmatchClient;

	std::shared_ptr<Evenmatch::FAgent> Inner;
	std::weak_ptr<Evenmatch::FGameClient> Giver;
};
