package runner

// These are the words of dotnet test in its 14 languages, from the resource assemblies of the .NET 10 SDK.
// Each list has "|" before and after every entry, and is spaced as [dotnetText] leaves a line.
const (
	// VSTest starts the line of a test with one of these.
	vstestPassed = "|Passed|Úspěšné|Bestanden|Correctas|Réussi|Superato|成功|통과|Powodzenie|Aprovado|Пройден|" +
		"Başarılı|已通过|已通過|"
	vstestFailed = "|Failed|Neúspěšné|Fehler|Con error|Échoué|Non superato|失敗|실패|Niepowodzenie|Com falha|" +
		"Не пройден|Başarısız|失败|"

	// VSTest's last line if the run failed, was aborted or was canceled.
	vstestStopped = "|Test Run Failed.|Testovací běh nebyl úspěšný.|Fehler beim Testlauf.|" +
		"No se pudo ejecutar la serie de pruebas.|Échec de la série de tests.|" +
		"L'esecuzione dei test non è riuscita.|テストの実行に失敗しました。|" +
		"테스트 실행이 실패했습니다.|Przebieg testu nie powiódł się.|Falha na Execução de Teste.|" +
		"Сбой тестового запуска.|Test Çalıştırması Başarısız.|测试运行失败。|" +
		"測試回合失敗。|Test Run Aborted.|Testovací běh se přerušil.|Testlauf abgebrochen.|" +
		"Serie de pruebas anulada.|Série de tests abandonnée.|Esecuzione dei test interrotta.|" +
		"テスト実行が中止されました。|테스트 실행이 중단되었습니다.|" +
		"Przebieg testu został przerwany.|Execução de Teste Anulada.|" +
		"Тестовый запуск прерван.|Test Çalıştırması Durduruldu.|测试运行已中止。|" +
		"測試回合已中止。|Test Run Canceled.|Testovací běh se zrušil.|Serie de pruebas cancelada.|" +
		"Série de tests annulée.|Esecuzione dei test annullata.|テスト実行が取り消されました。|" +
		"테스트 실행이 취소되었습니다.|Przebieg testu został anulowany.|" +
		"Execução de Teste Cancelada.|Тестовый запуск отменен.|" +
		"Test Çalıştırması İptal Edildi.|测试运行已取消。|測試回合已取消。|"

	// Part of VSTest's message for finding no test.
	vstestNoTests = "|No test is available in|nejsou dostupné žádné testy|ist kein Test verfügbar|" +
		"No hay ninguna prueba disponible en|Aucun test n'est disponible dans|Non ci sono test disponibili in|" +
		"で使用できるテストはありません|에서 테스트를 사용할 수 없습니다|" +
		"nie są dostępne żadne testy|Não há nenhum teste disponível em|" +
		"нет доступных тестов|içinde hiç test yok|中没有可用测试|" +
		"中未提供任何測試|No test matches the given testcase filter|" +
		"Žádný test neodpovídá danému filtru testovacích případů|" +
		"Kein Test entspricht dem angegebenen Testfallfilter|" +
		"Ninguna prueba coincide con el filtro de casos de prueba proporcionado|" +
		"Aucun test ne correspond au filtre testcase donné|" +
		"Nessun test corrisponde al filtro di test case specificato|指定のテストケース フィルター|" + //nolint:misspell // Italian
		"과(와) 일치하는 테스트가 없습니다|" +
		"Żaden test nie jest zgodny z podanym filtrem przypadku testowego|" +
		"Nenhum teste corresponde ao filtro de testcase|" +
		"Нет тестов, соответствующих указанному фильтру тестовых случаев|" +
		"içinde sunulan test çalışması filtresi|中的给定用例测试筛选器|" +
		"中的指定 testcase 篩選|"

	// The start of the summary of MSBuild's terminal logger.
	terminalSummary = "|Test summary|Souhrn testu|Testzusammenfassung|Resumen de pruebas|Récapitulatif du test|Riepilogo test|" +
		"テスト概要|테스트 요약|Podsumowanie testu|Resumo do teste|Сводка теста|Test özeti|" +
		"测试摘要|測試摘要|"

	// The heading of Microsoft.Testing.Platform's summary, two verdicts in it, and the start of a failed test's line.
	platformSummary = "|Test run summary|Souhrn testovacího běhu|Testlaufzusammenfassung|Resumen de la serie de pruebas|" +
		"Résumé de série de tests|Riepilogo esecuzione test|テストの実行の概要|테스트 실행 요약|" +
		"Podsumowanie przebiegu testu|Resumo da execução de teste|Сводка тестового запуска|" +
		"Test çalıştırması özeti|测试运行摘要|測試回合摘要|"
	platformPassed = "|Passed|Úspěšné|Bestanden|Correcta|Réussite|Superato|成功|통과|Powodzenie|Aprovado|" +
		"Пройден|Başarılı|已通过|"
	platformNoTests = "|Zero tests ran|Spustila se nula testů|Es wurden keine Tests ausgeführt.|No se ejecutaron pruebas|" +
		"Zéro tests exécutés|Nessun test eseguito|0 件のテストが実行されました|" +
		"테스트가 0개 실행됨|Uruchomiono zero testów|Zero testes executados|" +
		"Запущено ноль тестов|Sıfır test çalıştırıldı|运行了零个测试|" +
		"已執行零項測試|"
	platformFailed = "|failed|selhalo|fehlerhaft|con errores|échec|operazione non riuscita|失敗|실패|" +
		"zakończone niepowodzeniem|com falha|сбой|başarısız|失败|已失敗|"

	// The labels in a summary that has one count on each line, from both of them.
	totalLabels = "|Total tests|Celkový počet testů|Gesamtzahl Tests|Pruebas totales|Nombre total de tests|Totale test|" +
		"テストの合計数|총 테스트 수|Łączna liczba testów|Total de testes|Всего тестов|" +
		"Toplam test sayısı|测试总数|測試數總計|total|celkem|gesamt|totale|合計|합계|suma|итог|" +
		"toplam|总计|總計|"
	passedLabels = "|Passed|Úspěšné|Bestanden|Correcto|Réussi(s)|Superati|成功|통과|Zakończone pomyślnie|Aprovados|" +
		"Пройдено|Geçti|通过数|通過|succeeded|úspěšné|erfolgreich|correcto|réussie|" +
		"operazione completata|성공|zakończone powodzeniem|concluído com êxito|успешно|başarılı|" +
		"已成功|"
	failedLabels = "|Failed|Neúspěšné|Nicht bestanden|Incorrecto|Non réussi(s)|Non superati|失敗|실패|" +
		"Zakończone niepowodzeniem|Com falha|Не пройдено|Başarısız|失败数|failed|neúspěšné|" +
		"fehlgeschlagen|error|échec|non riuscito|zakończone niepowodzeniem|falhou|сбой|başarısız oldu|" +
		"失败|chyba|Fehler|erreur|errore|エラー|오류|błąd|erro|ошибка|hata|错误|錯誤|"
	skippedLabels = "|Skipped|Přeskočené|Übersprungen|Omitido|Ignoré(s)|Ignorati|スキップ|건너뜀|Pominięte|" +
		"Ignorados|Пропущено|Atlandı|跳过数|跳過|skipped|přeskočeno|übersprungen|omitido|ignoré|" +
		"ignorato|スキップ済み|pominięto|ignorados|пропущено|atlandı|已跳过|已略過|"
)
