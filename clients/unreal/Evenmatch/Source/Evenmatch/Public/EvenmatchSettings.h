#pragma once

#include "CoreMinimal.h"
#include "Engine/DeveloperSettings.h"
#include "EvenmatchSettings.generated.h"

/** These go in DefaultGame.ini, which ships with the game. */
UCLASS(Config = Game, DefaultConfig, meta = (DisplayName = "Evenmatch"))
class EVENMATCH_API UEvenmatchSettings : public UDeveloperSettings
{
	GENERATED_BODY()

public:
	virtual FName GetCategoryName() const override { return FName(TEXT("Plugins")); }

	/** The name in the game file. */
	UPROPERTY(Config, EditAnywhere, Category = "Service")
	FString Game;

	/** The service's HTTP port. Leave it empty to play from the fallback file, with no service. */
	UPROPERTY(Config, EditAnywhere, Category = "Service")
	FString Url = TEXT("http://127.0.0.1:7611");

	/** From "evenmatch public-keys create". Never the admin key. A service with no admin key needs none. */
	UPROPERTY(Config, EditAnywhere, Category = "Service")
	FString PublicKey;

	/** Signs in an anonymous player at launch, except on a dedicated server. Turn it off if you name your players. */
	UPROPERTY(Config, EditAnywhere, Category = "Service")
	bool bStartAtLaunch = true;

	/** Those to prefetch. Leave it empty for up to 16 that the fallback file or the service names. */
	UPROPERTY(Config, EditAnywhere, Category = "Tuning")
	TArray<FString> Species;

	/** The service's agents to keep ready for each species. Past them, the device breeds its own. */
	UPROPERTY(Config, EditAnywhere, Category = "Tuning", meta = (ClampMin = "1", ClampMax = "256"))
	int32 PoolSize = 16;

	/** The longest that an encounter waits for the service. */
	UPROPERTY(Config, EditAnywhere, Category = "Tuning", meta = (ClampMin = "0"))
	double WaitSeconds = 3.0;

	/** Of one request. */
	UPROPERTY(Config, EditAnywhere, Category = "Tuning", meta = (ClampMin = "0.1"))
	double TimeoutSeconds = 10.0;

	/** Unless it is 0, the device breeds the same agents after the same calls. */
	UPROPERTY(Config, EditAnywhere, Category = "Tuning")
	int32 Seed = 0;
};
