## sreport counts a job as soon as it has ended
$ alice srun -Q -c4 sleep 2
$ sreport -nP -t seconds user top start=now-1hour end=now format=login,account,used | sed -E 's/\|(8|12|16)$/|8 or so/'
  alice|physics|8 or so
$ sreport -nP -t minutes cluster AccountUtilizationByUser tree start=now-1hour end=now format=account,login,used
  root||0
   physics||0
    physics|alice|0
$ sreport -nP -t hourper cluster utilization start=now-1hour end=now format=cluster,trescount,down
  m3|356|0(0.00%)
